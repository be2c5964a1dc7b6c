import type { Display } from './display.ts';
import type { Output } from './output.ts';
import type { Stream } from './terminal.ts';

/** Shows what commands print, a whole line at a time so that hosts do not cut into each other. */
export function liveOutput(display: Display, target: Stream): Output {
  /** By host, the start of a line whose end has yet to come. */
  const unfinished = new Map<string, Record<Stream, string>>();

  // A progress bar goes back to the start of its line. Each of its states becomes a line.
  const show = (host: string, stream: Stream, text: string) => {
    const prefix = stream === 'stdout' ? `[${host}] ` : `[${host} stderr] `;
    const lines = text.split(/\r\n?|\n/);
    if (lines.at(-1) === '') lines.pop();
    if (lines.length > 0) display.line(lines.map((line) => prefix + line).join('\n'), undefined, target);
  };
  const finish = (host: string) => {
    for (const [stream, text] of Object.entries(unfinished.get(host) ?? {})) show(host, stream as Stream, text);
    unfinished.delete(host);
  };

  return {
    handle(event) {
      if (event.type !== 'output') return 'task' in event && 'host' in event ? finish(event.host) : undefined;
      const { host, stream, text } = event;
      const rests = unfinished.get(host) ?? { stdout: '', stderr: '' };
      unfinished.set(host, rests);
      // A return at the very end may be the first half of CRLF.
      const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
      if (end > 0) show(host, stream, rests[stream] + text.slice(0, end));
      rests[stream] = (end > 0 ? '' : rests[stream]) + text.slice(end);
    },
    close: () => [...unfinished.keys()].forEach(finish),
  };
}
