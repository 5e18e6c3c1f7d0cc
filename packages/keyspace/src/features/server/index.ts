import type { Feature } from '../../catalog/catalog';
import { accessControl } from '../acl';
import { memoryManagement } from '../memory';
import { latency } from '../observe/latency';
import { monitoring } from '../observe/monitor';
import { slowLog } from '../observe/slowlog';
import { commandTable } from './command';
import { configuration } from './config';
import { databases } from './databases';
import { debugging } from './debug';
import { information } from './info';
import { modules } from './modules';

export const serverFeatures: Feature[] = [
  information,
  databases,
  configuration,
  commandTable,
  modules,
  debugging,
  memoryManagement,
  monitoring,
  slowLog,
  latency,
  accessControl,
];
