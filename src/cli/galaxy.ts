import { main as galaxy } from '../galaxy/command.ts';
import { ExitCode } from '../errors/errors.ts';
import { inSession } from './session.ts';

export function main(argv: string[]): Promise<number> {
  return argv[0] === '--version' ? inSession('tsible-galaxy', { version: true }, () => ExitCode.ok) : galaxy(argv);
}
