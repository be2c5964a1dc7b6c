import type { Arguments } from 'tsible/sdk';

export const options = {
  name: { type: 'string', aliases: ['user'], description: 'The account.' },
  state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the account should exist.' },
  uid: { type: 'integer', description: 'Its number.' },
  uid_min: { type: 'integer', description: 'The lowest number that a new account may be given.' },
  uid_max: { type: 'integer', description: 'The highest number that a new account may be given.' },
  non_unique: { type: 'boolean', default: false, description: 'Allow a `uid` that another account has.' },
  system: { type: 'boolean', default: false, description: 'Make a new account a system account.' },
  local: { type: 'boolean', description: "Ignore directory services, and use libuser's commands." },
  group: { type: 'string', description: 'The primary group, by name or number.' },
  groups: { type: 'array', items: { type: 'string' }, description: 'The other groups. An empty list leaves them all.' },
  append: { type: 'boolean', default: false, description: 'Join `groups` without leaving any.' },
  comment: { type: 'string', description: 'The full name (GECOS).' },
  shell: { type: 'string', format: 'path', description: 'The login shell.' },
  seuser: { type: 'string', description: 'The SELinux user of a new account.' },

  home: { type: 'string', format: 'path', description: 'The home folder.' },
  create_home: { type: 'boolean', default: true, aliases: ['createhome'], description: 'Make the home folder if it is missing.' },
  move_home: { type: 'boolean', default: false, description: "Move the old home folder's contents when `home` changes." },
  skeleton: { type: 'string', description: 'The folder that a new home folder is a copy of.' },
  umask: { type: 'string', description: 'The umask with which a new home folder is made.' },
  remove: { type: 'boolean', default: false, description: 'Remove the home folder and mail along with the account.' },
  force: { type: 'boolean', default: false, description: 'Remove an account that is in use; replace an existing SSH key.' },

  password: { type: 'string', secret: true, description: 'The hash of the password.' },
  update_password: { type: 'string', enum: ['always', 'on_create'], default: 'always', description: 'When `password` is set.' },
  password_lock: { type: 'boolean', description: 'Whether logging in by password is barred.' },
  expires: { type: 'number', description: 'When the account expires, in seconds since 1970. Negative for never.' },
  password_expire_min: { type: 'integer', description: 'The fewest days between changes of password.' },
  password_expire_max: { type: 'integer', description: 'The most days between changes of password.' },
  password_expire_warn: { type: 'integer', description: 'Days of warning before the password expires.' },
  password_expire_account_disable: { type: 'integer', description: "Days from the password's expiry until the account is disabled." },

  generate_ssh_key: { type: 'boolean', description: 'Give the account an SSH key pair if it has none.' },
  ssh_key_type: { type: 'string', default: 'rsa', description: "The key's type." },
  ssh_key_bits: { type: 'integer', default: 0, description: "The key's size; ssh-keygen's choice by default." },
  ssh_key_file: { type: 'string', format: 'path', description: 'The private key, from the home folder; `.ssh/id_TYPE` by default.' },
  ssh_key_comment: { type: 'string', description: "The key's comment; `ansible-generated on HOSTNAME` by default." },
  ssh_key_passphrase: { type: 'string', secret: true, description: 'What the private key is encrypted with.' },

  hidden: { type: 'boolean', description: 'For macOS; has no meaning on Linux.' },
  login_class: { type: 'string', description: 'For the BSDs; has no meaning on Linux.' },
  profile: { type: 'string', description: 'For Solaris; has no meaning on Linux.' },
  authorization: { type: 'string', description: 'For Solaris; has no meaning on Linux.' },
  role: { type: 'string', description: 'For Solaris; has no meaning on Linux.' },
} as const;

export type Args = Arguments<typeof options, 'name'>;
