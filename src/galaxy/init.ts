import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { TsibleError } from '../errors/errors.ts';
import { folderOf } from './collections/installed.ts';
import { checkedCollectionName } from './collections/requirement.ts';
import type { Session } from './session.ts';

/** Paths with their text. One that ends in a slash is a folder. */
type Skeleton = Record<string, string>;

function roleSkeleton(name: string): Skeleton {
  return {
    'README.md': `# ${name}\n\nSay what the role does, and which variables it takes.\n`,
    'defaults/main.yml': '---\n# Variables that users of the role may override.\n',
    'files/': '',
    'handlers/main.yml': '---\n# Tasks that run when they are notified.\n',
    'meta/main.yml':
      '---\ngalaxy_info:\n  author: your name\n  description: what the role does\n  license: your licence\n' +
      '  min_ansible_version: "2.14"\n  galaxy_tags: []\n\ndependencies: []\n',
    'tasks/main.yml': '---\n# The tasks of the role.\n',
    'templates/': '',
    'tests/inventory': 'localhost\n',
    'tests/test.yml': `---\n- hosts: localhost\n  roles:\n    - ${JSON.stringify(name)}\n`,
    'vars/main.yml': "---\n# Variables for the role's own use.\n",
  };
}

function collectionSkeleton(name: string): Skeleton {
  const [namespace, collection] = name.split('.');
  return {
    'README.md': `# ${name}\n\nSay what the collection holds.\n`,
    'docs/': '',
    'galaxy.yml':
      `---\nnamespace: "${namespace}"\nname: "${collection}"\nversion: 1.0.0\nreadme: README.md\nauthors:\n  - your name\n` +
      'description: what the collection holds\nlicense: []\ntags: []\n\n' +
      '# Other collections, each with a range such as ">=1.0.0,<2.0.0".\ndependencies: {}\n\n' +
      '# Patterns of files to leave out of an install.\nbuild_ignore: []\n',
    'meta/runtime.yml': '---\nrequires_ansible: ">=2.14.0"\n',
    'plugins/README.md': 'Plugins go into a folder for each type, such as `modules` or `filter`.\n',
    'roles/': '',
  };
}

function create(session: Session, folder: string, skeleton: Skeleton): void {
  if (existsSync(folder) && !session.flags.force) {
    throw new TsibleError(`The directory ${folder} already exists.`, {
      help: 'With --force its main files are written anew, and the others kept.',
    });
  }
  for (const [path, text] of Object.entries(skeleton)) {
    const isFolder = path.endsWith('/');
    mkdirSync(join(folder, isFolder ? path : dirname(path)), { recursive: true });
    if (!isFolder) writeFileSync(join(folder, path), text);
  }
}

export function initRole(session: Session, name: string): void {
  const folder = resolve(session.flags.initPath ?? '.', name);
  create(session, folder, roleSkeleton(basename(folder)));
  session.say(`- Role ${name} was created successfully`);
}

export function initCollection(session: Session, name: string): void {
  create(session, folderOf(resolve(session.flags.initPath ?? '.'), checkedCollectionName(name)), collectionSkeleton(name));
  session.say(`- Collection ${name} was created successfully`);
}
