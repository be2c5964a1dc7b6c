import type { Document } from 'yaml';
import type { Value } from '../values/value.ts';
import { composeDocuments } from './compose-documents.ts';
import { Constructor, type YamlOptions } from './construct.ts';
import { Source } from './source.ts';

export type { YamlOptions };

const UNPRINTABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/;

function compose(source: Source): Document.Parsed[] {
  const control = UNPRINTABLE.exec(source.text);
  if (control) throw source.error(`Control characters are not allowed (found code ${control[0].charCodeAt(0)}).`, control.index);
  const documents = composeDocuments(source);
  const error = documents.flatMap((document) => document.errors).find(({ message }) => !message.startsWith('Comments must be separated'));
  if (!error) return documents;
  // Indentation inside brackets is free here, so it cannot be the cause.
  const problem = error.message.replace(/(?:in block collection )?must be sufficiently indented and/, 'must');
  throw source.syntaxError(problem, error.pos[0]);
}

function construct(document: Document.Parsed, source: Source, options: YamlOptions): Value {
  return new Constructor(source, options).value(document.contents, options.authored ?? false);
}

/** One YAML document, read as Ansible reads it; null if there is none. */
export function parseYaml(text: string, options: YamlOptions = {}): Value {
  const source = new Source(text, options.file);
  const [first, second] = compose(source);
  if (second) throw source.error('Expected a single document in the stream but found another document.', second.range[0]);
  return first ? construct(first, source, options) : null;
}

export function parseYamlDocuments(text: string, options: YamlOptions = {}): Value[] {
  const source = new Source(text, options.file);
  return compose(source).map((document) => construct(document, source, options));
}
