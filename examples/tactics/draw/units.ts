// The small jellies. Each look is painted once and then stamped, since there are hundreds to a frame.
import { box, type Brush, INK, oval } from '../../shared/draw/brush.js';
import { FLAVORS } from '../../shared/flavors.js';

const SPRITE_PX = 48;
const SIZE = 0.56;

interface Look {
  readonly seat: number;
  readonly isSelected: boolean;
}

export class UnitSprites {
  readonly #sprites: (HTMLCanvasElement | undefined)[] = [];

  draw(brush: Brush, look: Look, x: number, y: number, facesLeft: boolean): void {
    const index = 4 * look.seat + 2 * Number(look.isSelected) + Number(facesLeft);
    brush.drawImage((this.#sprites[index] ??= paint(look, facesLeft)), x - SIZE / 2, y - SIZE / 2, SIZE, SIZE);
  }
}

function paint({ seat, isSelected }: Look, facesLeft: boolean): HTMLCanvasElement {
  const sprite = Object.assign(document.createElement('canvas'), { width: SPRITE_PX, height: SPRITE_PX });
  const brush = sprite.getContext('2d')!;
  const { color, shade } = FLAVORS[seat]!;
  brush.setTransform(facesLeft ? -SPRITE_PX : SPRITE_PX, 0, 0, SPRITE_PX, SPRITE_PX / 2, SPRITE_PX / 2);
  box(brush, isSelected ? '#ffffff' : shade, [-0.48, -0.46, 0.96, 0.92], [0.46, 0.46, 0.2, 0.2]);
  box(brush, color, [-0.38, -0.36, 0.76, 0.7], [0.37, 0.37, 0.12, 0.12]);
  for (const x of [-0.1, 0.2]) {
    oval(brush, '#ffffff', x, 0, 0.13, 0.15);
    oval(brush, INK, x + 0.04, 0, 0.075, 0.095);
  }
  return sprite;
}
