//! The flight of one maneuver on lanes.

use orni_dynamics::{Model, ModelExt, Segment, Stepper};
use orni_math::{Isa, Kernel, Mask, Real, Vector, apart, dispatch, each};
use orni_world::Point;

use super::contacts::{Contacts, RUN};
use super::differences::{Column, Differences, column};
use super::{STRIDE, Shooting, Stage};
use crate::Meter;

/// A flight this far past a limit is tumbling, and its sines may be wrong.
const TUMBLING: f64 = 15.0;

struct Shot<'a, 'b, M: Model> {
    shooting: &'a Shooting<'a, M>,
    start: M::Motion<f64>,
    maneuver: M::Maneuver,
    meter: &'a mut Meter<'b>,
}

impl<M: Model> Kernel for Shot<'_, '_, M> {
    type Output = Option<Stage<M>>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        let (Self { shooting, start, maneuver, meter }, zero) = (self, isa.f32x16());
        let (task, model, nominal) = (&shooting.task, shooting.task.model, maneuver.control());
        let differences = Differences::new(shooting, &start, maneuver);
        let first: M::Motion<I::F32x16> = each!(|i| match Differences::<M>::motion_input(i) {
            Some(input) =>
                differences.spread(zero, input, if i < M::AXES { 0.0 } else { start.at(i) }),
            None => zero,
        });
        let control: M::Control<I::F32x16> = each!(|i| differences.spread(zero, i, nominal.at(i)));
        let duration = differences.spread(zero, Differences::<M>::DURATION, maneuver.duration());

        // With averaged strokes it flies the whole ones and then one more, to interpolate between.
        let stroke = model.stroke_frequency(&control);
        let strokes =
            libm::floor(model.stroke_frequency(&nominal).unwrap_or(0.0) * maneuver.duration());
        let (legs, count) = match stroke {
            Some(frequency) if shooting.averaged => {
                ([zero.constant(strokes) / frequency, zero.constant(1.0) / frequency], 2)
            }
            _ => ([duration; 2], 1),
        };
        let (work, mut origin) =
            (usize::from(stroke.is_some() || M::AXES == 3), M::position(&start));
        // Built in place, since a second copy would not fit a microcontroller's stack.
        let mut memory;
        let mut contacts = None;
        if !task.site.is_empty() {
            memory = Contacts::new(each!(|i| column(M::position(&first)[i])));
            contacts = Some(&mut memory);
        }
        let at_start = model.residuals(&first, &control);
        let mut peaks: M::Residuals<I::F32x16> = each!(|i| if M::limit(i).depends_on_control {
            at_start.at(i)
        } else {
            zero.constant(-1e3)
        });
        let (mut motion, mut leg_start) = (first, first);
        for (index, &leg) in legs[..count].iter().enumerate() {
            leg_start = motion;
            let mut stepper =
                Stepper::new(model, motion, control, leg, task.wind.measured_from(origin[2]));
            let mut steps = 0;
            while zero.below(stepper.remaining).any() {
                let step = stepper.next_step(STRIDE);
                if !zero.below(step).any() {
                    return None;
                }
                stepper.advance(step);
                let (residuals, now) =
                    (model.residuals(&stepper.motion, &control), M::position(&stepper.motion));
                peaks = each!(|i| peaks.at(i).max(residuals.at(i)));
                // The stroke that is only interpolated along would meet what the flight does not.
                if let Some(contacts) = contacts.as_mut().filter(|_| index == 0) {
                    contacts.push(each!(|i| column(now[i])));
                }
                steps += 1;
                // Positions are moved back to the origin, before `f32` loses millimetres.
                if steps % RUN == 0 {
                    let shift: [f32; 3] = each!(|i| now[i].lane(0));
                    if let Some(contacts) = &mut contacts {
                        contacts.end_run(shooting, (origin, shift), meter);
                    }
                    origin = each!(|i| origin[i] + f64::from(shift[i]));
                    let left = M::position(&leg_start);
                    stepper.motion =
                        M::moved_to(&stepper.motion, each!(|i| now[i] - zero.splat(shift[i])));
                    stepper.wind = task.wind.measured_from(origin[2]);
                    leg_start = M::moved_to(&leg_start, each!(|i| left[i] - zero.splat(shift[i])));
                    if !meter.spend(RUN << work) {
                        return None;
                    }
                }
            }
            motion = stepper.motion;
            // NaN in any value fails this too.
            let mut worst = zero;
            let _: M::Residuals<()> = each!(|i| worst = worst.max(peaks.at(i)));
            let _: M::Motion<()> = each!(|i| worst = motion.at(i).mul_add(zero, worst));
            if (!worst.at_most(zero.constant(TUMBLING))).any()
                || !meter.spend((steps % RUN + 2) << work)
            {
                return None;
            }
            if let Some(contacts) = &mut contacts {
                contacts.end_run(shooting, (origin, [0.0; 3]), meter);
            }
        }
        if let Some(frequency) = stroke.filter(|_| shooting.averaged) {
            let share = duration.mul_add(frequency, zero.constant(-strokes));
            motion = each!(|i| (motion.at(i) - leg_start.at(i)).mul_add(share, leg_start.at(i)));
            if let Some(contacts) = &mut contacts {
                contacts.push(each!(|i| column(M::position(&motion)[i])));
                contacts.end_run(shooting, (origin, [0.0; 3]), meter);
            }
        }
        apart(
            #[inline(always)]
            || {
                let flown = Flown {
                    origin,
                    end: each!(|i| column(motion.at(i))),
                    energy: column(model.energy(&first, &motion, &control, duration)),
                    peaks: each!(|i| column(peaks.at(i))),
                };
                Some(flown.linearise(shooting, &start, maneuver, &differences, contacts.as_deref()))
            },
        )
    }
}

/// What every lane of a [`Shot`] found. The end's position is measured from `origin`.
struct Flown<M: Model> {
    origin: Point,
    end: M::Motion<Column>,
    energy: Column,
    peaks: M::Residuals<Column>,
}

impl<M: Model> Flown<M> {
    #[inline(always)]
    fn linearise(
        &self,
        shooting: &Shooting<'_, M>,
        start: &M::Motion<f64>,
        maneuver: M::Maneuver,
        differences: &Differences<M>,
        contacts: Option<&Contacts>,
    ) -> Stage<M> {
        let (model, control) = (shooting.task.model, maneuver.control());
        let end: M::Motion<_> = each!(|i| {
            let mut value = differences
                .linear(&self.end.at(i), if i < M::AXES { self.origin[M::axis(i)] } else { 0.0 });
            if Differences::<M>::motion_input(i).is_none() {
                value.gradient.motion = value.gradient.motion.with(i, 1.0);
            }
            value
        });
        let mut energy = differences.linear(&self.energy, 0.0);
        energy.value =
            model.energy(start, &each!(|i| end.at(i).value), &control, maneuver.duration());

        let reserve = if model.mode(&control) == 0 {
            shooting.scaling.limit_reserve
        } else {
            Vector::filled(0.0)
        };
        let mut margins: M::Residuals<f64> = each!(|i| shooting.margins.limit + reserve.at(i));
        // A start may be on a limit itself, and no control can change that.
        if M::position(start) == M::position(&shooting.task.start) {
            let residuals = model.residuals(start, &control);
            margins = each!(|i| margins.at(i).min(-residuals.at(i)).max(0.0));
        }
        let limits = each!(|i| differences.linear(&self.peaks.at(i), margins.at(i)));
        Stage {
            maneuver,
            end,
            energy,
            limits,
            contacts: Contacts::constraints(contacts, differences),
        }
    }
}

impl<M: Model> Shooting<'_, M> {
    /// Where `maneuver` leads from `start`. `None` if the flight diverges or the budget runs out.
    pub fn fly(
        &self,
        start: M::Motion<f64>,
        maneuver: M::Maneuver,
        meter: &mut Meter<'_>,
    ) -> Option<M::Motion<f64>> {
        self.shoot(start, maneuver, meter).as_ref().map(Stage::end)
    }

    // One copy of the kernel for each model and instruction set.
    #[inline(never)]
    pub(crate) fn shoot(
        &self,
        start: M::Motion<f64>,
        maneuver: M::Maneuver,
        meter: &mut Meter<'_>,
    ) -> Option<Stage<M>> {
        dispatch(Shot { shooting: self, start, maneuver, meter })
    }
}
