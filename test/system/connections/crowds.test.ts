import { test } from 'uvu';
import { bastionOptions, killDuringWrites, runShortOfFiles } from './crowds.ts';
import { useFleet } from './fleet.ts';

const count = 16;
const fleet = useFleet({ count });

test('connections that are killed during writes leave whole files and a true recap', () => killDuringWrites(fleet, { count, writes: 20 }));

test('connections are closed and reopened when file descriptors are short', () => runShortOfFiles(fleet, { count, openFiles: 80 }));

test('a bastion is not overrun by ProxyCommand', () =>
  runShortOfFiles(fleet, { count, openFiles: 256, proxy: bastionOptions(fleet).ProxyCommand }));

test('nor does ProxyCommand stall when file descriptors are short', () =>
  runShortOfFiles(fleet, { count, openFiles: 100, proxy: bastionOptions(fleet).ProxyCommand }));

test.run();
