export function svgText(x: number, y: number, content: string, style: string): string {
  return `<text x="${x}" y="${y}" ${style}>${escaped(content)}</text>`;
}

/** XML has no way to write most control characters, so they go. */
export function escaped(content: string): string {
  return content.replace(/\p{C}/gu, '?').replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
