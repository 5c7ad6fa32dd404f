// One tab of the panel.

export interface View {
  readonly title: string;
  readonly root: HTMLElement;
  /** Called a few times a second, and only while it is shown. */
  refresh(): void;
  setShown?(isShown: boolean): void;
  close?(): void;
}
