import { type Arguments, type FileContext, fileOptions, replacementOptions } from 'tsible/sdk';

/** The options that `copy` and `template` share. */
export const destinationOptions = {
  dest: { type: 'string', format: 'path', description: 'Where it goes on the host. A folder that ends in a slash is made if need be.' },
  force: { type: 'boolean', default: true, aliases: ['thirsty'], description: 'Replace a file that is there and differs.' },
  follow: { type: 'boolean', default: false, description: 'Write through a symbolic link at `dest`, instead of replacing it.' },
  directory_mode: { description: 'The permissions of the folders that are made.' },
  checksum: { type: 'string', description: 'The SHA-1 that the source must have.' },
  decrypt: { type: 'boolean', default: true, description: 'Decrypt a source that is a vault.' },
  ...replacementOptions,
  ...fileOptions,
  mode: { description: "The permissions, in octal or in symbols, or `preserve` for the source's." },
} as const;

export const copyReturns = {
  dest: 'The path on the host.',
  checksum: "The file's SHA-1.",
  md5sum: "The file's MD5, if it was written.",
  backup_file: 'The name of the backup.',
};

export interface CopyContext extends FileContext {
  readonly args: Arguments<typeof destinationOptions, 'dest'>;
}
