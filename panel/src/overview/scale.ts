/** The top of an axis: at least `largest`, and such that its half is a round number of the largest unit that fits. */
export function axisTop(largest: number, units: number[] = []): number {
  const unit = units.findLast((unit) => largest > unit) ?? 1;
  const half = Math.max(largest / unit / 2, 1);
  const power = 10 ** Math.floor(Math.log10(half));
  return 2 * unit * power * Math.ceil(half / power);
}
