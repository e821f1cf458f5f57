//! Operations on dense vectors.

#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four sums, since one would wait for each addition in turn.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 4], |s: [f64; 4], (a, b)| orni_math::each!(|i| s[i] + a[i] * b[i]));
    a_rest.iter().zip(b_rest).fold(sums[0] + sums[1] + sums[2] + sums[3], |s, (a, b)| s + a * b)
}

#[inline]
pub(crate) fn add_scaled(target: &mut [f64], scale: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += scale * source);
}
