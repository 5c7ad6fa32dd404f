// What the page needs to know of a scene.
import type { Point } from 'playmesh';
import type { Brush } from '../../shared/draw/brush.js';
import type { Run } from '../run.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Where a click crashes a peer: a rectangle around a point. */
export interface Spot extends Point, Size {
  readonly peer: number;
  readonly name: string;
  readonly isCrashed: boolean;
}

export type Figures = Readonly<Record<string, string | number>>;

export interface View<Picture> {
  readonly tab: string;
  readonly title: string;
  readonly lesson: string;
  /** Each meaning, and how to draw its mark around a point. */
  readonly legend: Readonly<Record<string, (brush: Brush, at: Point) => void>>;
  /** What the picture may single out. The choice changes nothing in the run. */
  readonly focus?: { readonly label: string; choices(settings: Run['settings']): string[] };
  draw(brush: Brush, size: Size, picture: Picture, focus: number): Spot[];
  /** Columns, by name. */
  figures(picture: Picture, focus: number): Record<string, Figures>;
}
