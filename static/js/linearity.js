// The formula of alignment/linearity.py, in the same whole numbers. A browser test holds them equal.
export const SCALE = 1000;

/** [source index, output index, cosine in thousandths] for each output sentence. */
export function linkByLinearity(matrix, tier, linearity) {
  const weight = tier === "positional" ? SCALE : Math.round(linearity * SCALE);
  const outputs = matrix[0]?.length ?? 0;
  const sourceSpan = Math.max(matrix.length - 1, 1);
  const outputSpan = Math.max(outputs - 1, 1);
  const best = new Array(outputs).fill(0);
  const bestScores = new Float64Array(outputs).fill(-Infinity);
  matrix.forEach((cosines, i) => {
    for (let j = 0; j < outputs; j++) {
      const distance = Math.abs(i * outputSpan - j * sourceSpan);
      const score = cosines[j] * sourceSpan * outputSpan - weight * distance;
      if (score > bestScores[j]) {
        bestScores[j] = score;
        best[j] = i;
      }
    }
  });
  return best.map((i, j) => [i, j, matrix[i][j]]);
}
