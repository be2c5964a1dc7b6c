import { defineModule, fail, fileOptions, openTextFile, planTextEdit, replacementOptions, withPlainEndings } from 'tsible/sdk';
import { editIni } from './ini/edit-ini.ts';

const valueOptions = {
  value: { type: 'string', description: "The option's value." },
  values: { type: 'array', items: { type: 'string' }, description: 'Several values, each on a line of its own.' },
} as const;

function valuesOf({ value, values }: { value?: string; values?: readonly string[] }): readonly string[] {
  return value === undefined ? (values ?? []) : [value];
}

export default defineModule({
  name: 'ini_file',
  summary: 'Set or remove an option or a section in an INI file.',
  options: {
    path: { type: 'string', format: 'path', aliases: ['dest'], description: 'The file to edit.' },
    section: { type: 'string', description: 'The section. Without it, the option goes before the first one.' },
    section_has_values: {
      type: 'array',
      items: {
        type: 'object',
        properties: { option: { type: 'string', description: "The option's name." }, ...valueOptions },
        required: ['option'],
      },
      description: 'Among sections of the same name, take the first that has these options and values.',
    },
    option: { type: 'string', description: 'The option. Without it, `state` is about the whole section.' },
    ...valueOptions,
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether it should be there.' },
    exclusive: { type: 'boolean', default: true, description: "Remove the option's other values too." },
    no_extra_spaces: { type: 'boolean', default: false, description: 'Write no spaces around `=`.' },
    ignore_spaces: { type: 'boolean', default: false, description: 'Leave a line that differs only in its spaces.' },
    allow_no_value: { type: 'boolean', default: false, description: 'Allow an option that has no `=` or value.' },
    modify_inactive_option: { type: 'boolean', default: true, description: 'Use a line on which the option is commented out.' },
    create: { type: 'boolean', default: true, description: 'Make the file if it is missing.' },
    follow: { type: 'boolean', default: false, description: 'Write through a symbolic link, instead of replacing it.' },
    backup: replacementOptions.backup,
    ...fileOptions,
  },
  required: ['path'],
  mutuallyExclusive: [['value', 'values']],
  returns: { path: 'The file.', backup_file: 'The name of the backup.' },
  examples: '- ini_file:\n    path: /etc/app.ini\n    section: server\n    option: port\n    value: 8080',

  async plan(context) {
    const { args, host } = context;
    const { path } = args;
    const values = valuesOf(args);
    if (args.state === 'present' && !args.allow_no_value && !values.length) {
      fail("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
    }
    const opened = withPlainEndings(await openTextFile(host, path));
    if (!opened.stat && !args.create) fail(`Destination ${path} does not exist!`, { rc: 257 });

    const before = opened.text?.replace(/^\ufeff/, '') ?? '';
    const conditions = (args.section_has_values ?? []).map((condition) => ({ option: condition.option, values: valuesOf(condition) }));
    const { lines, message } = editIni(before, { ...args, values, conditions });
    const text = message || /[^\n]$/.test(before) ? lines.map((line) => `${line}\n`).join('') : undefined;
    const read = { ...opened, text: opened.stat && before };
    const inPlaceOfLink = { ...read, path, link: undefined, stat: opened.stat && { ...opened.stat, resolved: undefined } };
    const file = args.follow || text === undefined ? read : inPlaceOfLink;
    const result = { msg: message ?? 'OK', path };
    const diffHeader = `${path} (content)`;
    return planTextEdit(context, { file, text, options: args, message: result.msg, result, diffHeader, describe: true });
  },
});
