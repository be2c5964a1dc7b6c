import { testFileCases } from '../../support/file-cases.ts';

testFileCases(['general.yml']);
