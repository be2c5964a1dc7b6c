/** Markdown tables, printed a row at a time. */
export const row = (cells) => console.log(`| ${cells.join(' | ')} |`);
export const heading = (cells) => console.log(`\n| ${cells.join(' | ')} |\n|${'---|'.repeat(cells.length)}`);
export const time = (seconds) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const times = (value, base) => `${(value / base).toFixed(1)}x`;
export const number = (count) => count.toLocaleString('en');

export function failed(name, engine, reason) {
  console.error(`${name} failed with ${engine}: ${reason}`);
  process.exitCode = 1;
  return 'failed';
}
