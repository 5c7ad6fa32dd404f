import { expect, test } from 'vitest';
import { readLatencies } from './latencies.js';

const MATRIX = [
  [0, 20.5, 30],
  [21, 0, 40],
  [30, 40, 0],
];

test.each([
  ['bare', '0,20.5,30\n21,0,40\n30,40,0\n'],
  ['with names on top', 'a,b,c\n0,20.5,30\n21,0,40\n30,40,0'],
  ['with names on the left', 'a,0,20.5,30\nb,21,0,40\nc,30,40,0'],
  ['with both, quoted', ',"Oslo, NO",b,c\n"Oslo, NO",0,20.5,30\nb,21,0,40\nc,30,40,0'],
  ['with numbers on top', '1,2,3\n0,20.5,30\n21,0,40\n30,40,0'],
  ['with numbers on both sides', ',0,1,2\n0,0,20.5,30\n1,21,0,40\n2,30,40,0'],
  ['from a European spreadsheet', 'sep=;\r\nfrom;a;b;c\r\na;;20,5;30;\r\n\r\nb;21;-;40 ms;\r\nc;30;40;;\r\n;;;\r\n'],
  ['with a blank diagonal', ',20.5,30\n21,,40\n30,40,'],
  ['with ids on top', '17,4,90\n0,20.5,30\n21,0,40\n30,40,0'],
  ['below a title', 'Round trips,,,\nMay\n\n,a,b,c\na,0,20.5,30\nb,21,0,40\nc,30,40,0'],
  ['with its columns in another order', ',c,a,b\na,30,0,20.5\nb,40,21,0\nc,0,30,40'],
  ['with spaces and a note', '# ms\n 0  20.5 30\n21  0    40\n30  40   0'],
])('a matrix %s is read', (_, text) => expect(readLatencies('rtt.csv', text)).toEqual(MATRIX));

test.each([
  ['0,20,30\n\n21,0,N/A\n30,40,0', 'rtt.csv, line 3, column 3: "N/A" is not a round trip'],
  [',a,b\na,0,-5\nb,1,0', 'line 2, column 3: "-5"'],
  ['0,20,30\n21,0,40\n30,40,0,7', 'line 3, column 4: there are 3 rows'],
  ['0,,30\n21,0,40\n30,40,0', 'line 1, column 2: ""'],
  ['0,20\n21,0\n30,40', 'line 1, column 3: there are 3 rows'],
  ['0,20,30\n21,0,40', 'line 1, column 3: there are 2 rows'],
  ['0,"1,250"\n21,0', 'line 1, column 2: "1,250" can be read in two ways'],
  ['0;1.250\n20,5;0', 'line 1, column 2: "1.250" can be read in two ways'],
  ['', 'at least two rows'],
])('%j is refused: %s', (text, message) => expect(() => readLatencies('rtt.csv', text)).toThrow(message));
