import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { loadConfig } from '../config/config.ts';
import { OptionsError } from '../errors/errors.ts';
import { installCollections } from './collections/install-collections.ts';
import { listCollections } from './collections/installed.ts';
import { collectionRequirement } from './collections/requirement.ts';
import { initCollection, initRole } from './init.ts';
import { readRequirements } from './requirements.ts';
import { installRoles } from './roles/install-roles.ts';
import { listRoles, removeRoles } from './roles/installed.ts';
import { roleRequirement } from './roles/requirement.ts';
import { type Flags, Session } from './session.ts';

const USAGE_ERROR = 2;

function addPaths(text: string, earlier: string[] = []): string[] {
  return [...text.split(':').filter(Boolean), ...earlier];
}

function seconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number of seconds.');
  return Number(text);
}

/** A subcommand with the flags that all of them take. */
function action(
  parent: Command,
  usage: string,
  summary: string,
  run: (session: Session, names: string[]) => Promise<void> | void,
): Command {
  const command = parent.command(usage).description(summary);
  return command
    .option('-s, --server <server>', 'the address of a Galaxy server, or its name in server_list')
    .option('--token <token>', 'the API token for that server')
    .addOption(new Option('--api-key <token>').hideHelp())
    .option('-c, --ignore-certs', 'do not check TLS certificates')
    .option('--timeout <seconds>', 'how long to wait for a server', seconds)
    .option('-v, --verbose', 'accepted for scripts; every step is shown anyway')
    .action(async () => {
      const flags = command.opts<Flags & { apiKey?: string }>();
      const session = new Session(loadConfig(), { token: flags.apiKey, ...flags });
      for (const { message } of session.config.warnings) session.warn(message);
      try {
        await run(session, command.args);
      } finally {
        session.close();
      }
    });
}

function withInstallFlags(command: Command): Command {
  return command
    .option('-f, --force', 'replace what is installed already')
    .addOption(new Option('--force-with-deps', 'replace its dependencies too').conflicts('deps'))
    .option('-n, --no-deps', 'do not install dependencies')
    .option('-i, --ignore-errors', 'go on with the next one after a failure');
}

function withInitFlags(command: Command): Command {
  return command.option('--init-path <folder>', 'where to make it').option('-f, --force', 'write into a folder that exists');
}

function checkOneSource(file: string | undefined, names: string[]): void {
  if ((file === undefined) === (names.length === 0)) throw new OptionsError('Give either names or a requirements file (-r), but not both.');
}

function addRoleActions(parent: Command, { withCollections }: { withCollections: boolean }): void {
  const rolesPath = () => new Option('-p, --roles-path <folders>', 'where roles are kept').argParser(addPaths);
  const summary = withCollections ? 'install roles, and the collections in a requirements file' : 'install roles';
  withInstallFlags(
    action(parent, 'install [roles...]', summary, async (session, names) => {
      const { roleFile } = session.flags;
      checkOneSource(roleFile, names);
      const { roles, collections } =
        roleFile === undefined ? { roles: names.map(roleRequirement), collections: [] } : readRequirements(roleFile);
      const both = withCollections && !session.flags.rolesPath;
      if (!both && collections.length > 0)
        session.warn(`The collections in ${roleFile} are left out. 'collection install -r' installs them.`);
      if (roles.length > 0) await installRoles(session, roles);
      if (both && collections.length > 0) await installCollections(session, collections);
      else if (roles.length === 0) session.say('Skipping install, no requirements found');
    }),
  )
    .addOption(rolesPath())
    .option('-r, --role-file <file>', 'a requirements.yml')
    .option('-g, --keep-scm-meta', 'keep the .git folder of a role from git');
  action(parent, 'list [role]', 'show the installed roles', (session, [name]) => listRoles(session, name)).addOption(rolesPath());
  action(parent, 'remove <roles...>', 'delete installed roles', removeRoles).addOption(rolesPath());
  withInitFlags(action(parent, 'init <role>', 'make a new role', (session, [name = '']) => initRole(session, name))).option(
    '--offline',
    'accepted for scripts; no server is asked anyway',
  );
}

function addCollectionActions(parent: Command): void {
  const collectionsPath = () => new Option('-p, --collections-path <folders>', 'where collections are kept').argParser(addPaths);
  withInstallFlags(
    action(parent, 'install [collections...]', 'install collections', async (session, names) => {
      const { requirementsFile: file } = session.flags;
      checkOneSource(file, names);
      const { roles, collections } =
        file === undefined ? { roles: [], collections: names.map(collectionRequirement) } : readRequirements(file);
      if (roles.length > 0) session.warn(`The roles in ${file} are left out. 'role install -r' installs them.`);
      if (collections.length > 0) await installCollections(session, collections);
      else session.say('Skipping install, no requirements found');
    }),
  )
    .addOption(collectionsPath())
    .option('-r, --requirements-file <file>', 'a requirements.yml')
    .option('-U, --upgrade', 'take newer versions of what is installed')
    .option('--pre', 'take pre-releases too')
    .option('--offline', 'ask no server')
    .option('--no-cache', 'accepted for scripts; replies are never cached')
    .option('--clear-response-cache', 'the same');
  action(parent, 'list [collection]', 'show the installed collections', (session, [name]) => listCollections(session, name))
    .addOption(collectionsPath())
    .addOption(new Option('--format <format>', 'how to show them').choices(['human', 'yaml', 'json']));
  withInitFlags(action(parent, 'init <collection>', 'make a new collection', (session, [name = '']) => initCollection(session, name)));
}

export async function main(argv: string[]): Promise<number> {
  const program = new Command('tsible-galaxy').description('Install, list and start roles and collections.').exitOverride();
  program.option('--version', 'show the version');
  addRoleActions(program.command('role').description('work with roles'), { withCollections: false });
  addCollectionActions(program.command('collection').description('work with collections'));
  addRoleActions(program, { withCollections: true });
  try {
    await program.parseAsync(
      argv.filter((word) => !/^-v+$/.test(word)),
      { from: 'user' },
    );
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_ERROR;
    throw error;
  }
}
