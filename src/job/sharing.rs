//! The pieces of a job that its twin on another core can do: a candidate of best-of, or some windows of one step.
//! The result is the same, bit for bit, whoever does them.

use super::{Best, Job, JobError};
use crate::sampling::tiles::WindowPredictions;

impl Job {
    /// Goes to the start of one candidate, and forgets the others. Its steps then make its [`entry`](Self::entry).
    pub fn turn_to(&mut self, candidate: usize) {
        (self.steps_done, self.best) = (candidate * self.settings.steps, None);
    }

    /// What has been kept of the finished candidates.
    pub fn entry(&self) -> Option<&Best> {
        self.best.as_ref()
    }

    /// Takes a twin's entry in place of drawing the candidate that is about to start.
    pub fn adopt(&mut self, values: Vec<f32>, lifts: Vec<f32>) {
        self.keep(Best { values, lifts, candidate: self.steps_done / self.settings.steps });
        self.steps_done += self.settings.steps;
    }

    /// The canvas's windows, or 1 for a picture of the model's own size.
    pub fn windows(&self) -> usize {
        self.model.canvas.map_or(1, |canvas| canvas.windows())
    }

    /// One of `shares` parts of what a twin's step predicts, when it has these samples. There must be a canvas.
    pub async fn predict_windows(
        &self,
        step: usize,
        samples: Vec<f32>,
        [share, shares]: [usize; 2],
    ) -> Result<WindowPredictions, JobError> {
        let [first, end] = [share, share + 1].map(|share| share * self.windows() / shares);
        Ok(self.run.predict_windows(step, samples, first..end).await?)
    }

    /// Gives the next step the predictions of the next windows. Once it has all of them, it makes none itself.
    pub fn gather(&mut self, windows: WindowPredictions) {
        self.run.gather(windows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cpu::Simd;
    use crate::model::Model;
    use crate::sampling::{Corrector, Method, Options};
    use crate::wait;

    fn jobs(text: &str, options: Options) -> [Job; 3] {
        let model = Model::network(include_bytes!("../../models/scenes.safetensors"), Box::new(Simd)).unwrap();
        [(); 3].map(|()| Job::new(&model, &model.parse(text).unwrap(), options, 7, 1).unwrap())
    }

    #[test]
    fn candidates_from_a_twin_give_the_same_picture_and_report() {
        let options = Options { best_of: Some(4), steps: Some(3), ..Options::default() };
        let [mut alone, mut helped, mut twin] = jobs("red cube left of blue sphere AND green cylinder", options);
        for candidate in 0..4 {
            if candidate == 2 {
                (0..3).for_each(|_| wait(helped.step()).unwrap());
                continue;
            }
            twin.turn_to(candidate);
            (0..3).for_each(|_| wait(twin.step()).unwrap());
            let Best { values, lifts, .. } = twin.entry().unwrap().clone();
            helped.adopt(values, lifts);
        }
        assert!(helped.is_done());
        assert_eq!(wait(helped.finish()).unwrap(), wait(alone.finish()).unwrap());
        assert_eq!((helped.entry(), helped.report().chosen_seed), (alone.entry(), alone.report().chosen_seed));
    }

    #[test]
    fn windows_from_a_twin_give_the_same_picture() {
        let wide = Options { width: Some(300), steps: Some(2), method: Some(Method::Logic), ..Options::default() };
        let tall = Options { width: Some(130), height: Some(200), corrector: Some(Corrector::Langevin), ..wide };
        for (text, options) in [("red cube OR NOT blue sphere", wide), ("red cube", tall)] {
            let [mut alone, mut helped, twin] = jobs(text, options);
            for step in 0..2 {
                let samples = wait(helped.run().read(helped.run().samples())).unwrap();
                for share in 0..3 {
                    helped.gather(wait(twin.predict_windows(step, samples.clone(), [share, 3])).unwrap());
                }
                wait(helped.step()).unwrap();
            }
            assert!(wait(helped.finish()).unwrap() == wait(alone.finish()).unwrap(), "{text}");
        }
    }

    #[test]
    fn a_step_uses_the_windows_that_it_is_given() {
        let [mut alone, mut helped, twin] =
            jobs("red cube", Options { width: Some(200), steps: Some(1), ..Options::default() });
        let blank = vec![0.0; helped.run().samples().dims().iter().product()];
        helped.gather(wait(twin.predict_windows(0, blank, [0, 1])).unwrap());
        assert!(wait(helped.finish()).unwrap() != wait(alone.finish()).unwrap());
    }
}
