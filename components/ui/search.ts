/** Makes a test of whether a text has every word that was typed, in any order and any case. */
export function searchFor(typed: string): (text: string) => boolean {
  const words = typed.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
