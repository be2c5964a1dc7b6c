import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TsibleError } from '../../src/errors/errors.ts';
import { mentions } from '../../src/template/mentions.ts';
import { Templar } from '../../src/template/templar.ts';
import { LimitError } from '../../src/values/limits.ts';
import { repr } from '../../src/values/text.ts';
import { authored, OMIT, UndefinedError } from '../../src/values/value.ts';
import { failureOf, templarFor } from './harness.ts';

const render = (template, vars, options) => templarFor(vars, options).resolve(authored(template));

function renderFiles(files, vars, options) {
  const folder = mkdtempSync(join(tmpdir(), 'templates-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return templarFor(vars, options).renderFile(join(folder, 'main.j2'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test('include, import and extends', () => {
  const files = {
    'main.j2': "{% extends 'base.j2' %}{% import 'lib.j2' as lib %}dropped{% block b %}{{ super() }}{{ lib.m(n) }}{% endblock %}",
    'base.j2':
      "<{% block b %}base{% endblock %}>{% for i in [1, 2] %}{% include ['no.j2', 'row.j2'] %}{% endfor %}{% include 'no' ignore missing %}",
    'lib.j2': "{% macro m(a) %}({{ a }} {{ n | default('unseen') }}){% endmacro %}",
    'row.j2': "{% from 'lib.j2' import m as show with context %}{{ show(i) }}\n",
  };
  assert.is(renderFiles(files, 'n: 7'), '<base(7 unseen)>(1 7)(2 7)');
});

test('a file has ansible_managed, which nested variables see too', () => {
  assert.is(renderFiles({ 'main.j2': '{{ head }}\n' }, 'head: "# {{ ansible_managed }}"'), '# Ansible managed\n');
});

test('an error names its place, the nearest name and the way there', () => {
  const files = { 'main.j2': "a\n{% include 'part.j2' %}", 'part.j2': '\n\ndns: {{ common.dns_domian }}' };
  const error = failureOf(() => renderFiles(files, 'common: {dns_domain: x}'));
  assert.instance(error, UndefinedError);
  assert.is(error.message, "object of type 'dict' has no attribute 'dns_domian'. Did you mean 'dns_domain'?");
  assert.equal([error.origin.file.endsWith('part.j2'), error.origin.line, error.origin.column], [true, 3, 16]);
  assert.match(error.help, /main\.j2:2/);

  const nested = failureOf(() => renderFiles({ 'main.j2': 'x {{ url }}' }, 'hostname: a\nurl: "http://{{ hostnme }}"'));
  assert.is(nested.message, "'hostnme' is undefined. Did you mean 'hostname'?");
  assert.equal([nested.origin.file, nested.origin.line], ['/vars.yml', 2]);
  assert.is(failureOf(() => renderFiles({ 'main.j2': 'a\n{{ 1 + }}' })).origin.line, 2);
});

test('an error in a string points at the very name, however YAML spells the string', () => {
  const spellings = [
    'a: x {{ nope }}',
    `a: "it's \\"\\n\\u00e9\\" {{ n ~ nope }}"`,
    "a: '{{ ''nope'' ~\n  n.nope }}'",
    'a: one {{ n }}\n  two\n\n  {{ n | nope }}',
    'a: | # note\n  {% if n %}\n      {{ n }} {{ nope }}\n  {% endif %}',
    'a: >-\r\n  é {{ n +\r\n  n nope }}',
    'a: &anchor !!str "{{ [n,\\\n  n] | join(nope) }}"',
  ];
  for (const yaml of spellings) {
    const { origin, help } = failureOf(() => templarFor(`${yaml}\nn: 1`).resolve(authored('{{ a }}')));
    const before = yaml.slice(0, yaml.lastIndexOf('nope')).split('\n');
    assert.equal([origin.line, origin.column, help], [before.length, before.at(-1).length + 1, undefined], yaml);
  }
});

test('too much is refused, even behind default', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `v${n + 1}: "{{ [v${n}, v${n}] }}"`).join('\n');
  const templates = [
    '{{ range(10 ** 12) | list | default(1) }}',
    "{{ 'a' * 10 ** 10 }}",
    '{{ 9 ** (9 ** 9) }}',
    "{{ '%999999999d' % 1 }}",
    '{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}',
    '{% set l = [] | list %}{{ l.append(l) }}{{ l }}',
    '{{ v40 | to_json }}',
  ];
  for (const template of templates)
    assert.instance(
      failureOf(() => render(template, `v0: x\n${doubling}`)),
      LimitError,
      template,
    );
  assert.match(failureOf(() => render('{{ a | default(1) }}', 'a: "{{ b }}"\nb: "{{ a }}"')).message, /Recursive loop/);
  assert.match(failureOf(() => renderFiles({ 'main.j2': "{% include 'main.j2' %}" })).message, /Recursive loop/);
});

test('no JavaScript property can be reached', () => {
  for (const value of ["'a'", '[]', '{}', '1', 'range', 'range(1)', 'namespace()', 'lookup', "'a'.upper", 'self']) {
    for (const name of ['constructor', '__proto__', 'toString', 'length', 'call']) {
      assert.is(render(`{{ (${value}).${name} is defined or (${value})['${name}'] is defined }}`), false, `${value}.${name}`);
    }
  }
});

test('text from outside is never evaluated', () => {
  const outside = new Map([['out', '{{ 6 * 7 }}']]);
  assert.is(render("{{ lookup('list', out | trim) }}", outside), '{{ 6 * 7 }}');
  assert.is(templarFor(outside).evaluate("'{{ out }}'", undefined, { condition: true }), '{{ 6 * 7 }}');
});

test('a template changes only its own copy of a variable', () => {
  const templar = templarFor('d: {l: [1]}');
  assert.is(
    templar.resolve(authored("{{ d.l.append(2) }}{{ vars.d.l.append(3) }}{{ lookup('vars', 'd').clear() }}={{ d }}")),
    "={'l': [1, 2]}",
  );
  assert.is(repr(templar.variables.get('d')), "{'l': [1]}");
});

test('only the variables that are used are read, and a random one is not remembered', () => {
  const { environment, surroundings, variables } = templarFor('a: "{{ nope.x }}"\nr: "{{ 999999999999 | random }}"');
  const templar = new Templar(environment, { get: (name) => variables.get(name), names: () => assert.unreachable() }, surroundings);
  assert.is(templar.evaluate('a | default(1)'), 1n);
  assert.is(templar.evaluate('r == r'), true);
  assert.is.not(templar.evaluate('r'), templar.evaluate('r'));
});

test('omit, replaced undefined values and dialect hints', () => {
  const templar = templarFor('l: "[{{ 1 }}, 2]"\nj: "{{ [1] | to_json }}"');
  assert.is(templar.evaluate('nope | default(omit)'), OMIT);
  assert.is(templar.resolve(authored('a {{ nope }}'), { replaceUndefined: (value) => `<${value.describe()}>` }), "a <'nope' is undefined>");
  assert.is(templar.evaluate('l ~ j'), '[1, 2][1]');
  assert.equal(
    templar.dialectHints.map(({ line }) => line),
    [1],
  );
});

test('what older releases ran still runs', () => {
  assert.is(templarFor('name: web1').evaluate("name | search('web')"), true);
  assert.is(render("{{ ('a' if false) | default('b') }}"), 'b');
  assert.is(render('{% for k, v in d.iteritems() %}{{ k }}{{ v }}{% endfor %}', 'd: {a: 1}'), 'a1');
});

test('do, break and continue need their extensions', () => {
  const template =
    '{% set l = [] %}{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i > 2 %}{% break %}{% endif %}{% do l.append(i) %}{% endfor %}{{ l }}';
  assert.match(failureOf(() => render(template)).help, /jinja2\.ext\.loopcontrols/);
  assert.equal(render(template, '', { settings: { DEFAULT_JINJA2_EXTENSIONS: 'jinja2.ext.do,jinja2.ext.loopcontrols' } }), [0n, 2n]);
});

test('mentions lists what comes from outside', () => {
  const found = mentions("{% for i in items %}{{ i ~ a.b | default(c) }}{% endfor %}{{ (lookup('env', 'X') is string) if d }}");
  const spelled = found.map(({ kind, name, guarded }) => `${kind} ${name}${guarded ? '?' : ''}`);
  assert.equal(spelled, ['variable items', 'variable a?', 'filter default', 'variable c', 'variable d', 'lookup env?', 'test string?']);
});

test('any run of tokens parses, or is a syntax error', () => {
  const words = `{{ }} {% %} {# #} - + ( ) [ ] { } , : . | = * ' " a 1 1.5 is not in if else endif for endfor set raw endraw macro call from import block`;
  const pieces = fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 10 });
  fc.assert(
    fc.property(fc.constantFrom('{{', '{%'), pieces, fc.constantFrom('}}', '%}', ''), (open, middle, close) => {
      try {
        templarFor(new Map()).environment.compile({ text: [open, ...middle, close].join(' '), kind: 'inline' });
        return true;
      } catch (error) {
        return error instanceof TsibleError && error.message.startsWith('Syntax error');
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.run();
