import { decodeHTML } from 'entities/decode';
import { defineFilter, splitText, str } from 'tsible/sdk';

function without(text: string, open: string, close: string): string {
  let [kept, at] = ['', 0];
  for (;;) {
    const start = text.indexOf(open, at);
    const end = start < 0 ? -1 : text.indexOf(close, start);
    if (end < 0) return kept + text.slice(at);
    kept += text.slice(at, start);
    at = end + close.length;
  }
}

export const striptags = defineFilter({
  name: 'striptags',
  summary: 'Remove HTML tags, and squeeze white space.',
  exact: true,
  apply: (input) => decodeHTML(splitText(without(without(str(input), '<!--', '-->'), '<', '>')).join(' ')),
});
