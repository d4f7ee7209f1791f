// Documents count code points, and JavaScript counts UTF-16 units: 𠮷 and 🚃 are one there and two here.

/** A function that slices `text` by code point offsets. */
export function slicer(text) {
  const points = Array.from(text ?? "");
  return (start, end) => points.slice(start, end).join("");
}

/** The selection within `container`, whose text content is the document's text, as {start, end}, or null. */
export function selectedSpan(container) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  if (!container.contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart(container, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const length = (text) => Array.from(text).length;
  const chosen = range.toString();
  const start = length(before.toString()) + length(chosen) - length(chosen.trimStart());
  return chosen.trim() ? { start, end: start + length(chosen.trim()) } : null;
}
