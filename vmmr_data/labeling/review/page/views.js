// The wording of the queues and the browser. `wide` cards hold several photos side by side.

export const QUEUES = {
  colors: {
    title: "Unsure colors",
    about: "The model is unsure of these cars, or sees another color than their source states.",
    empty: ["vmmr-data label", "asks here about the colors that it is unsure of."],
    picture: "vehicle",
    accept: "Accept",
    decline: "Stated color",
    offers: ["color"],
  },
  views: {
    title: "Unsure views",
    about: "Only exteriors go into datasets. These photos lie near the boundary.",
    empty: ["vmmr-data clean", "asks here about photos that may or may not be exteriors."],
    accept: "Accept",
    offers: ["exterior", "interior", "detail"],
  },
  duplicates: {
    title: "Duplicates",
    about: "One picture was found more than once, and only its best copy is used.",
    empty: ["vmmr-data clean", "puts the copies that it finds here."],
    wide: true,
    accept: "Keep this copy",
    decline: "Not a copy",
    offers: [],
  },
  conflicts: {
    title: "Label conflicts",
    about: "One picture under different labels. Datasets leave it out until you choose.",
    empty: ["vmmr-data clean", "puts copies whose labels disagree here."],
    wide: true,
    screenful: "Accept left labels",
    accept: "This label is right",
    decline: "Not a copy",
    offers: ["edit"],
  },
  suspects: {
    title: "Suspect labels",
    about: "These look like another make or model than they are labelled, the likeliest first.",
    empty: [
      "vmmr-data label --suspects",
      "lists the makes and models here that are probably wrong.",
    ],
    picture: "vehicle",
    screenful: "Relabel screenful",
    accept: "Relabel",
    decline: "Label is right",
    offers: ["edit"],
  },
  names: {
    title: "Unknown names",
    about: "The make or model is missing, or is not in the list of names.",
    empty: ["vmmr-data import", "and crawl put names here that they do not know."],
    accept: "Name is right",
    offers: ["edit"],
  },
};

export const PHOTOS = {
  title: "Photos",
  about: "Everything in the workspace, listing by listing.",
  offers: ["restore", "color", "edit"],
};

export const VIEWS = ["exterior", "interior", "detail"];

// Each color's key in the palette, and its paint.
export const COLORS = {
  white: ["W", "#fafafa"],
  black: ["K", "#17181a"],
  grey: ["G", "#73777d"],
  silver: ["S", "#c4c8cd"],
  red: ["R", "#c5252b"],
  blue: ["B", "#2457b8"],
  brown: ["N", "#6b4429"],
  green: ["E", "#2f7d45"],
  beige: ["I", "#e3d6b8"],
  orange: ["O", "#ec7a1c"],
  gold: ["D", "#c9a23a"],
  yellow: ["Y", "#f5d51f"],
  purple: ["U", "#6b3696"],
  pink: ["P", "#f08fb4"],
  tan: ["T", "#bd9467"],
};
