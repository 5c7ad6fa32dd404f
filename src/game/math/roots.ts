// Lengths and cube roots. Each ends by correcting a close guess with its exact residue, so whole answers are exact.
import { excessExponent, exponentOf, productError, rootTail, scale, sumError } from './float.js';

export function hypot(...values: number[]): number {
  let largest = 0;
  // Indexing, unlike iterating, lets a compiler do without the array.
  for (let index = 0; index < values.length; index++) {
    const size = Math.abs(values[index]!);
    // An infinite value outranks a NaN, wherever they stand.
    if (size === Infinity) return size;
    if (size > largest || Number.isNaN(size)) largest = size;
  }
  if (!(largest > 0)) return largest;

  const excess = excessExponent(largest);
  let sum = 0;
  let sumTail = 0;
  for (let index = 0; index < values.length; index++) {
    const value = excess === 0 ? values[index]! : scale(values[index]!, -excess);
    sumTail += sumError(sum, value * value) + productError(value, value);
    sum += value * value;
  }
  const root = Math.sqrt(sum);
  const length = root + rootTail(root, sum, sumTail);
  return excess === 0 ? length : scale(length, excess);
}

export function cbrt(x: number): number {
  const size = Math.abs(x);
  if (size === 0 || size === Infinity) return x;
  const doublings = Math.floor(exponentOf(size) / 3);
  const cube = scale(size, -3 * doublings);

  // This line is within 8% of the root from 1 to 8, and each of Halley's steps triples the digits that are right.
  let root = 0.9 + cube / 7;
  for (let step = 0; step < 2; step++) {
    const guess = root * root * root;
    root *= (guess + 2 * cube) / (2 * guess + cube);
  }
  const square = root * root;
  const residue = cube - square * root - productError(square, root) - productError(root, root) * root;
  root += residue / (3 * square);
  return scale(x < 0 ? -root : root, doublings);
}
