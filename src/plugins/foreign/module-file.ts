import { readFileSync } from 'node:fs';
import { splitWords } from '../../host/words.ts';

/** How a module expects its arguments. Ansible tells by what the file holds. */
export type Style = 'binary' | 'python' | 'powershell' | 'embedded-json' | 'json' | 'key-value';

export interface ModuleFile {
  readonly path: string;
  readonly style: Style;
  readonly content: Buffer;
  /** The interpreter and its arguments, from the first line. */
  readonly shebang: readonly string[];
}

export const JSON_PLACEHOLDER = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';

const SIGNS: readonly (readonly [Style, RegExp])[] = [
  ['python', /#<<INCLUDE_ANSIBLE_MODULE_COMMON>>/],
  ['python', /from +(?:ansible\.|ansible_collections\.\w+\.\w+\.plugins\.|\.{2,} *)module_utils\S* +import[ (]/],
  ['python', /import +(?:ansible\.module_utils\.|ansible_collections\.\w+\.\w+\.plugins\.module_utils)/],
  ['powershell', /# POWERSHELL_COMMON|#(?:Ansible)?Requires -(?:Module|Version|OSVersion|PowerShell|CSharpUtil|Wrapper)/i],
  ['embedded-json', new RegExp(JSON_PLACEHOLDER)],
  ['json', /WANT_JSON/],
];

const isControlByte = (byte: number): boolean => byte < 7 || byte === 11 || (byte > 13 && byte < 32 && byte !== 27) || byte === 127;

export function readModuleFile(path: string): ModuleFile {
  const bytes = readFileSync(path);
  if (bytes.subarray(0, 1024).some(isControlByte)) return { path, style: 'binary', content: bytes, shebang: [] };
  const saved = bytes.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  // A shell would take each carriage return for part of a command.
  const text = /^[^\n]*\r\n/.test(saved) ? saved.replaceAll('\r\n', '\n') : saved;
  const content = Buffer.from(text, 'latin1');
  const style = path.endsWith('.ps1') ? 'powershell' : (SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? 'key-value');
  return { path, style, content, shebang: splitWords(/^#!(.*)/.exec(content.toString())?.[1] ?? '') };
}
