import type { Structure } from '../../../anatomy/model';
import type { Child } from '../dom';
import { drawArray } from './array';
import { drawBlock } from './bytes';
import { drawCells } from './cells';
import { drawCentroids } from './centroids';
import { drawGraph } from './graph';
import { drawGroups } from './groups';
import { drawItems } from './items';
import { drawJson } from './json';
import { drawComparison, drawQuicklist } from './list';
import type { Easel } from './shapes';
import { drawSketch } from './sketch';
import { drawSkiplist } from './skiplist';
import { drawStream } from './stream';
import { drawString } from './strings';
import { drawTable } from './table';
import { drawSeries } from './time-series';

type Drawing<Shape> = (structure: Shape, easel: Easel) => Child;

const DRAWINGS: { [Shape in Structure as Shape['kind']]: Drawing<Shape> } = {
  array: drawArray,
  cells: drawCells,
  centroids: drawCentroids,
  comparison: drawComparison,
  graph: drawGraph,
  groups: drawGroups,
  hyperloglog: drawSketch,
  items: drawItems,
  json: drawJson,
  packed: ({ block }) => drawBlock(block),
  quicklist: drawQuicklist,
  skiplist: drawSkiplist,
  stream: drawStream,
  string: drawString,
  table: drawTable,
  'time-series': drawSeries,
};

export function drawStructure(structure: Structure, easel: Easel): Child {
  return (DRAWINGS[structure.kind] as Drawing<Structure>)(structure, easel);
}
