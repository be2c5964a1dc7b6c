import { compileRegex, defineLookup, didYouMean, expectText, str, TsibleError, Undefined } from 'tsible/sdk';

export const env = defineLookup({
  name: 'env',
  summary: "The controller's environment variables.",
  exact: true,
  acceptsUndefined: true,
  openEnded: true,
  options: { default: { default: '', description: 'The value of one that is not set.' } },
  run: (terms, args, { surroundings }) =>
    terms.map((term) => {
      const [name = ''] = expectText(term, "The 'env' lookup").trim().split(/\s/);
      if (name === '') throw new TsibleError("The 'env' lookup needs the name of a variable.");
      return Object.hasOwn(surroundings.env, name) ? surroundings.env[name]! : (args.default ?? '');
    }),
});

export const vars = defineLookup({
  name: 'vars',
  summary: 'The values of variables, by name.',
  exact: true,
  openEnded: true,
  options: { default: { description: 'The value of one that is not defined.' } },
  run: (terms, args, context) =>
    terms.map((term) => {
      const name = expectText(term, "The 'vars' lookup");
      const value = context.variable(name);
      if (value !== undefined) return value;
      return args.default ?? new Undefined(() => `No variable named '${name}' was found.${didYouMean(name, context.variableNames())}`);
    }),
});

export const varnames = defineLookup({
  name: 'varnames',
  summary: 'The names of the variables that match regular expressions.',
  exact: true,
  openEnded: true,
  run(terms, _args, context) {
    const names = [...new Set(context.variableNames())];
    const patterns = terms.map((term) => compileRegex(expectText(term, "The 'varnames' lookup")));
    return patterns.flatMap((pattern) => names.filter((name) => pattern.search(name)));
  },
});

export const inventoryHostnames = defineLookup({
  name: 'inventory_hostnames',
  summary: 'The names of the hosts that match a pattern.',
  exact: true,
  openEnded: true,
  run(terms, _args, { surroundings }) {
    try {
      return terms.length > 0 ? surroundings.matchHosts(terms.flat().map(str).join(',')) : [];
    } catch (error) {
      // Even where a pattern that matches nothing is set to be an error, the lookup gives an empty list.
      if (error instanceof TsibleError) return [];
      throw error;
    }
  },
});
