export { joinWords, quote, splitWords } from '../host/words.ts';
