/** Python glue is bundled as text. */
declare module '*.py' {
  const source: string;
  export default source;
}
