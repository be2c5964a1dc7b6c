import { testFileCases } from '../../support/file-cases.ts';

testFileCases(['posix.yml']);
