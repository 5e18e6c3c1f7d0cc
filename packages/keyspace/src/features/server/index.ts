import type { Feature } from '../../catalog/catalog';
import { hidesUserData } from '../../runtime/user-data';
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

export const serverFeatures: Feature[] = [
  information,
  databases,
  configuration,
  { group: 'server', settings: [hidesUserData] },
  commandTable,
  debugging,
  memoryManagement,
  monitoring,
  slowLog,
  latency,
  accessControl,
];
