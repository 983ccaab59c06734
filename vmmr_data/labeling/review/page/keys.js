// The name of a pressed key, as the commands spell it.

/** Digits go by their place, since Shift changes them; so do letters on a non-Latin layout. */
export function keyName(event) {
  const placed = /^(?:Digit|Key)(.)$/.exec(event.code)?.[1];
  const byPlace = /^Digit[123]$/.test(event.code) || /^[^\0-\x7f]$/.test(event.key);
  const key = (byPlace && placed) || (event.key === " " ? "Space" : (event.key ?? ""));
  const altGraph = event.getModifierState("AltGraph") || (event.altKey && /^[[\]]$/.test(key));
  const held = altGraph
    ? ""
    : (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.altKey ? "Alt+" : "");
  return held + (key.length === 1 ? key.toUpperCase() : key);
}
