import { test } from 'uvu';
import { bastionOptions, killDuringWrites, runShortOfFiles } from './crowds.ts';
import { useFleet } from './fleet.ts';

// More than sshd lets log in at once, and than the smallest budget of descriptors holds.
const count = 14;
const fleet = useFleet({ count });

test('connections that are killed during writes leave whole files and a true recap', () => killDuringWrites(fleet, { count, writes: 12 }));

test('connections are closed and reopened when file descriptors are short', () => runShortOfFiles(fleet, { count, openFiles: 80 }));

test('a bastion is not overrun by ProxyCommand', () =>
  runShortOfFiles(fleet, { count, openFiles: 256, proxy: bastionOptions(fleet).ProxyCommand }));

test('nor does ProxyCommand stall when file descriptors are short', () =>
  runShortOfFiles(fleet, { count, openFiles: 96, proxy: bastionOptions(fleet).ProxyCommand }));

test.run();
