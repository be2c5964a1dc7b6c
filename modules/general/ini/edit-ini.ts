import { linesOf } from 'tsible/sdk';

export interface Condition {
  readonly option: string;
  readonly values: readonly string[];
}

export interface IniEdit {
  readonly section?: string;
  /** Picks one of several sections with the same name. */
  readonly conditions: readonly Condition[];
  readonly option?: string;
  readonly values: readonly string[];
  readonly state: 'present' | 'absent';
  readonly exclusive: boolean;
  readonly no_extra_spaces: boolean;
  readonly ignore_spaces: boolean;
  readonly allow_no_value: boolean;
  readonly modify_inactive_option: boolean;
}

interface Setting {
  readonly commented: boolean;
  /** Missing where the option stands alone. */
  readonly value: string | undefined;
}

/** How a line sets an option, if it does. */
function settingIn(line: string, option: string): Setting | undefined {
  const [lead, comment] = /^[ \t]*([#;]?)[ \t]*/.exec(line)!;
  // An option's own name may start with a comment sign.
  for (const start of comment ? [lead.length, lead.indexOf(comment)] : [lead.length]) {
    const rest = line.startsWith(option, start) ? /^[ \t]*(?:=[ \t]*(.*))?$/s.exec(line.slice(start + option.length)) : null;
    if (rest) return { commented: start === lead.length && comment !== '', value: rest[1] };
  }
  return undefined;
}

function format({ no_extra_spaces }: IniEdit, option: string, value: string | undefined): string {
  return value === undefined ? option : `${option}${no_extra_spaces ? '=' : ' = '}${value}`;
}

/** The lines in groups: first those before any header, then each header with what follows it. */
function splitSections(lines: readonly string[]): string[][] {
  const sections: string[][] = [[]];
  for (const line of lines) {
    if (line.startsWith('[')) sections.push([]);
    sections.at(-1)!.push(line);
  }
  return sections;
}

function findSection(sections: readonly string[][], { section, conditions }: IniEdit): string[] | undefined {
  const named = section ? sections.slice(1).filter(([header]) => isHeaderOf(header!, section.trim())) : sections.slice(0, 1);
  return named.find((lines) =>
    conditions.every(({ option, values }) =>
      lines.some((line) => {
        const setting = settingIn(line, option);
        return setting && (!values.length || values.includes(setting.value ?? ''));
      }),
    ),
  );
}

function isHeaderOf(header: string, name: string): boolean {
  const inside = header.slice(1).trimStart();
  return inside.startsWith(name) && inside.slice(name.length).trimStart().startsWith(']');
}

/** Gives the option its values, in place, and says what it did. Lines that hold a wanted value stay where they are. */
function setOption(lines: string[], edit: IniEdit, option: string): string | undefined {
  const pending: (string | undefined)[] = [...new Set(edit.values)];
  if (!pending.length) pending.push(undefined);
  const original = lines.join('\n');
  const spare: number[] = [];
  const rewrite = (index: number, value: string | undefined): void => {
    const setting = settingIn(lines[index]!, option)!;
    const bare = edit.allow_no_value && !value;
    const alike = edit.ignore_spaces && !setting.commented && (setting.value ?? '') === (value ?? '');
    if (!alike) lines[index] = format(edit, option, bare ? undefined : value);
  };

  for (const [index, line] of lines.entries()) {
    const setting = settingIn(line, option);
    if (!setting || (setting.commented && !edit.modify_inactive_option)) continue;
    const at = edit.values.length ? pending.indexOf(setting.value ?? '') : pending.length - 1;
    if (at >= 0) rewrite(index, pending.splice(at, 1)[0]);
    // A comment that is only the option's name is prose.
    else if (!setting.commented || setting.value !== undefined) spare.push(index);
  }
  if (edit.exclusive && !edit.allow_no_value) {
    while (pending.length && spare.length) rewrite(spare.shift()!, pending.shift());
    for (const index of spare.toReversed()) lines.splice(index, 1);
  }
  lines.splice(lines.findLastIndex((line) => !/^[ \t]*([#;]|$)/.test(line)) + 1, 0, ...pending.map((value) => format(edit, option, value)));
  if (pending.length) return 'option added';
  return lines.join('\n') === original ? undefined : 'option changed';
}

function removeOption(lines: string[], { option, values, exclusive }: IniEdit): string | undefined {
  const kept = lines.filter((line) => {
    const setting = option ? settingIn(line, option) : undefined;
    return option && !(setting && !setting.commented && (exclusive || values.includes(setting.value ?? '')));
  });
  if (kept.length === lines.length) return undefined;
  lines.splice(0, lines.length, ...kept);
  return option ? 'option changed' : 'section removed';
}

function newSection(edit: IniEdit): { lines: string[]; message: string } {
  const { section, conditions, option, exclusive, allow_no_value: allowBare } = edit;
  const settings = (name: string, values: readonly string[]): string[] =>
    values.length ? [...new Set(values)].map((value) => format(edit, name, value)) : allowBare ? [name] : [];
  const implied = exclusive ? [] : conditions.filter((condition) => condition.option === option).flatMap(({ values }) => values);
  const own = option ? settings(option, [...edit.values, ...implied]) : [];
  const others = conditions
    .filter((condition) => condition.option !== option)
    .flatMap((condition) => settings(condition.option, condition.values));
  const lines = [...(section ? [`[${section}]`] : []), ...others, ...own];
  return { lines, message: own.length ? 'section and option added' : 'only section added' };
}

/** The new lines, without their endings, and what was done; no message means nothing was. */
export function editIni(text: string, edit: IniEdit): { lines: string[]; message: string | undefined } {
  // Ansible starts a new file with a blank line.
  const sections = splitSections(linesOf(text || '\n').map((line) => line.replace(/\n$/, '')));
  const section = findSection(sections, edit);
  let message: string | undefined;
  if (edit.state === 'absent') {
    message = section && removeOption(section, edit);
  } else if (section) {
    message = edit.option ? setOption(section, edit, edit.option) : undefined;
  } else {
    const added = newSection(edit);
    (edit.section ? sections.at(-1)! : sections[0]!).push(...added.lines);
    message = added.message;
  }
  return { lines: sections.flat(), message };
}
