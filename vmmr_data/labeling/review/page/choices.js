// The values that occur in the workspace and the known names, fetched when first needed.

import { get } from "./api.js";

let fetched = null;

export const choices = () => (fetched ??= get("choices"));

export function forgetChoices() {
  fetched = null;
}

export function modelsOf({ vehicles, known }, make, withKnown = false) {
  const ofMake = (pairs) => pairs.filter(([name]) => name.toLowerCase() === make.toLowerCase());
  const pairs = ofMake(withKnown ? [...vehicles, ...known] : vehicles);
  return [...new Set(pairs.flatMap(([, models]) => models ?? []))].sort();
}
