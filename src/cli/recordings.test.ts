import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRecording } from './recordings.js';

const read = (text) => readRecording('run.csv', text, ['steer']);

test.each([
  ['commas', 't,x,y,steer\n0,1.5,-2,0\n0.25,3,4,1\n'],
  ['semicolons and decimal commas', 't;x;y;steer\n0;1,5;-2;0\n0,25;3;4;1'],
  ['quoted decimal commas', '"t","x","y","steer"\n0,"1,5",-2,0\n"0,25",3,4,1'],
  ['tabs, a byte-order mark and CRLF', '\uFEFFt\tx\ty\tsteer\r\n0\t1.5\t-2\t0\r\n0.25\t3\t4\t1\r\n'],
  ['blank lines and empty rows', '\n\nt,x,y,steer,\n\n0,1.5,-2,0,\n,,,,\n  \n0.25,3,4,1,\n\n'],
  ['another order and case, with spaces', ' Steer , Y , Time (ms), X\n0, -2, 0, 1.5\n1, 4, 250, 3'],
  ['a title, a hint and comments', 'sep=|\nRun 7, wet\nt|x|y|steer\n0|15e-1|\u22122|FALSE\n# lap 2\n.25|+3|4.|TRUE'],
  ['columns lined up with spaces', 't     x   y  steer\n0     1.5 -2  0\n0.25  3    4  1'],
])('reads %s', (_, text) => {
  expect(read(text).tracks).toEqual([
    [
      { atMs: 0, x: 1.5, y: -2, inputs: [0] },
      { atMs: 250, x: 3, y: 4, inputs: [1] },
    ],
  ]);
});

test('tells movers apart, reads impacts, and lists the columns that it left', () => {
  const { tracks, unusedColumns } = read(
    'id,t,x,y,steer,impact_x,impact_y,note\na,1,0,0,0,,,hi\nb,0,0,0,0,0,-1\na,2,0,0,0,0,0',
  );
  expect(tracks.map((track) => track.map(({ impact }) => impact))).toEqual([[undefined, undefined], [{ x: 0, y: -1 }]]);
  expect(unusedColumns).toEqual(['note']);
});

test.each([
  ['t,x,y,steer\n\n0,1,north,0', 'line 3, column 3 ("y"): "north" is not a number'],
  ['t,x,y,steer,note\n0,1,2,0,"two\nlines"\n1,1e999,2,0', 'line 4, column 2 ("x"): "1e999" is too large'],
  ['t,x,y,steer\n#N/A,1,2,0', 'line 2, column 1 ("t"): "#N/A" is not a number'],
  ['t,x,y,steer\r\n0,1,2', 'line 2, column 4 ("steer"): a number is missing'],
  ['t,x,y,steer\n0,1,5,2,0', 'line 2, column 5: the header has fewer columns'],
  ['t;x;y;steer\n0,5;1;2;0\n1;1.234;2;0', 'line 3, column 2 ("x"): "1.234" has ".", but a number on line 2 has ","'],
  ['t,x,y,steer\n0,1,2,0\n1,"1,2,0\n', 'line 3, column 2 ("x"): a quotation mark is not closed'],
  ['t,x,y,steer\n1,1,2,0\n0,1,2,0', 'line 3, column 1 ("t"): time goes back'],
  ['t,x,y,X,steer\n0,1,2,3,0', 'line 1, column 4 ("X"): column 2 has this name too'],
  ['t,x,y,wheel\n0,1,2,0', 'line 1: no column is named "steer". There are "t", "x", "y", "wheel"'],
  ['0,1,2,0\n1,2,3,0', 'line 1: no header names the columns'],
  ['t,x,y,steer\n', 'has no rows'],
])('names the place of what is wrong in %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('any text gives finite numbers or a clear error', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123,,,,;."e-\n\r #x', '1e308'), maxLength: 30 });
  const property = fc.property(text, (rows) => {
    try {
      const observations = read(`t,x,y,steer\n${rows}`).tracks.flat();
      return observations.every(({ atMs, x, y }) => [atMs, x, y].every(Number.isFinite));
    } catch (error) {
      return error.code === 'bad-file';
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000, examples: [['1e308,0,0,0']] });
});
