/** The filters or tests that a Python file defines, as far as can be told without running it. */
export interface PythonNames {
  readonly names: ReadonlySet<string>;
  /** The file spells its whole table out. Otherwise it may define other names, and need not define these. */
  readonly certain: boolean;
}

const DOCSTRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/g;
const PLAIN_ENTRY = /["']([\w.-]+)["']\s*:\s*[A-Za-z_][\w.]*\s*(?:,|$)/g;
const LIKELY_ENTRY = /["']([\w.-]+)["']\s*(?::|\]\s*=)\s*(?!None|True|False)[A-Za-z_]|[(,]\s*(\w+)=(?=(?:self\.)?\w*\2)|^\s*def (\w+)\(/gm;

export function scanPythonNames(source: string, kind: 'filter' | 'test'): PythonNames {
  const code = source.replace(DOCSTRING_OR_COMMENT, '$1');
  const methods = code.split(new RegExp(`\\bdef ${kind}s\\(\\w*\\)[^:\\n]*:`)).slice(1);
  if (methods.length === 0 && !/\b(Filter|Test)Module\b/.test(code)) return { names: new Set(), certain: true };
  const table = methods.length === 1 ? /^\s*return\s*\{([^{}]*)\}[ \t\r]*$/my.exec(methods[0]!)?.[1] : undefined;
  const certain = table?.replace(PLAIN_ENTRY, '').trim() === '';
  const matches = certain ? table.matchAll(PLAIN_ENTRY) : code.matchAll(LIKELY_ENTRY);
  return { names: new Set(Array.from(matches, (match) => (match[1] ?? match[2] ?? match[3])!)), certain };
}
