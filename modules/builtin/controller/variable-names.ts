import { type Dict, isVariableName, str, TsibleError } from 'tsible/sdk';

export function checkVariableNames(variables: Dict): void {
  const invalid = [...variables.keys()].find((name) => !isVariableName(name));
  if (invalid === undefined) return;
  throw new TsibleError(`Invalid variable name '${str(invalid)}'.`, {
    help: 'A variable name has only letters, digits and underscores, and starts with no digit.',
  });
}
