import { posix } from 'node:path';
import { describeFile, type FileAttributes, type FileContext, type FileStat, planAttributes, replaceFile } from 'tsible/sdk';
import { type Header, headerParameter, headerValue } from './exchange.ts';

/** The name that a server suggests for its answer, cut down so that it cannot lead out of a folder. */
export function safeName(name: string | undefined): string | undefined {
  const base = posix.basename(name ?? '');
  return ['', '.', '..'].includes(base) ? undefined : base;
}

export function suggestedName(headers: readonly Header[]): string | undefined {
  return safeName(headerParameter(headerValue(headers, 'content-disposition'), 'filename'));
}

export function secondsSince(started: number): number {
  return Math.floor((Date.now() - started) / 1000);
}

export interface Saving {
  readonly from: FileStat;
  readonly path: string;
  /** Both are asked for with the same checksum. */
  readonly current: FileStat | undefined;
  readonly attributes: FileAttributes;
  readonly backup?: boolean;
}

/** Puts a download in place unless the same bytes are there, and gives the result keys. */
export async function saveDownload(context: FileContext, { from, ...saving }: Saving): Promise<object> {
  const { current, attributes } = saving;
  if (current && current.checksum === from.checksum) {
    const plan = await planAttributes(context, { current, attributes });
    return plan.kind === 'change' ? { changed: true, ...(await plan.apply()) } : { changed: false, ...plan.result };
  }
  const { stat, backupFile } = await replaceFile(context.host, { ...saving, content: { hostFile: from.path } });
  return { ...describeFile(stat), changed: true, backup_file: backupFile };
}
