import { testFileCases } from '../../../support/file-cases.ts';

testFileCases(['builtin.yml']);
