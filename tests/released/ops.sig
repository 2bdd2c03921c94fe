# Every part of the notation, at version 1.
Relu: [in, c, ...] -> $0  # Takes the place of the built-in rule.
com.example.Gate: [b, 3*d], [b, d], int64[1, 3*d]?, _* -> [b, 3*d], type(@to, 1)[b, d]*
com.example.Best: [...a, n at @axis(-1), ...b] if @keep(1) and not has(1) -> bool[...a, 1, ...b]
  | [~...s], [^...s], [~k] if @mode("x") != "y" or opset() >= 2 -> [numel(s), rank(s), s[-1], _]
my-domain.Cut: [n], _ -> [r, ...@tail, ...$1, $1[0] % $2(7), h], _
  where 0 < r <= max(n, 1), h = select(n > 2, ceildiv(n, @by(1)[0]), abs(-n)), n // 2 >= 1
