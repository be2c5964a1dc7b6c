import { UnreachableError } from '../../errors/errors.ts';

/** The host's configuration needs something that ssh2 lacks, so the system's `ssh` takes over. The message says what. */
export class NeedsSystemSsh extends Error {}

export class SshFailure extends UnreachableError {
  /** Another try could not go better, as with a refused key or password. */
  readonly final: boolean;

  constructor(reason: string, { final = false, help }: { final?: boolean; help?: string } = {}) {
    super(`Failed to connect to the host via ssh: ${reason}`, { help });
    this.final = final;
  }
}
