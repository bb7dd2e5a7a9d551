//! The pieces of a job that its twin on another core can do: a candidate of best-of, or a share of a canvas's step.
//! The result is the same, bit for bit, whoever does them.

use std::ops::Range;

use super::{Best, Job, JobError};
use crate::sampling::shared_step::WindowPredictions;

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

    /// Takes up a twin's step and samples. It can then predict that step's shares, and must not step itself.
    pub fn follow(&mut self, step: usize, samples: Vec<f32>) {
        self.steps_done = step;
        self.run.follow(step, samples);
    }

    /// One of the shares of the run's [work](crate::sampling::Run::work). There must be a canvas.
    pub async fn predict_share(&self, share: Range<usize>) -> Result<WindowPredictions, JobError> {
        Ok(self.run.predict_share(share).await?)
    }

    /// Gives the next step a share's predictions. Returns whether it has them all, and so will make none itself.
    pub fn gather(&mut self, share: Range<usize>, predictions: &WindowPredictions) -> bool {
        self.run.gather(share, predictions)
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
    fn shares_from_a_twin_give_the_same_picture() {
        let wide = Options { width: Some(300), steps: Some(2), method: Some(Method::Logic), ..Options::default() };
        let tall = Options { width: Some(130), height: Some(200), corrector: Some(Corrector::Langevin), ..wide };
        for (text, options) in [("red cube OR NOT blue sphere", wide), ("red cube", tall)] {
            let [mut alone, mut helped, mut twin] = jobs(text, options);
            for (step, cores) in [(0, 3), (1, 16)] {
                twin.follow(step, wait(helped.run().read(helped.run().samples())).unwrap());
                let shares = helped.run().work().shares(cores);
                let own = wait(helped.predict_share(shares[1].clone())).unwrap();
                assert!(!helped.gather(shares[1].clone(), &own));
                for share in shares.into_iter().rev() {
                    let predictions = wait(twin.predict_share(share.clone())).unwrap();
                    assert_eq!(helped.gather(share.clone(), &predictions), share.start == 0);
                }
                wait(helped.step()).unwrap();
            }
            assert!(wait(helped.finish()).unwrap() == wait(alone.finish()).unwrap(), "{text}");
        }
    }

    #[test]
    fn each_row_by_itself_is_the_same_as_among_the_others() {
        let scenes = (&include_bytes!("../../models/scenes.safetensors")[..], "red cube at (0.3, 0.4) AND blue");
        let storybook = (&include_bytes!("../../models/storybook.safetensors")[..], "a cat AND a red car at night");
        for (file, text) in [scenes, storybook] {
            let model = Model::network(file, Box::new(Simd)).unwrap();
            let options = Options { width: Some(130), method: Some(Method::Sum), ..Options::default() };
            let job = Job::new(&model, &model.parse(text).unwrap(), options, 7, 1).unwrap();
            let (work, predict) = (job.run().work(), |share| wait(job.predict_share(share)).unwrap().denoised);
            assert!(work.rows >= 3);
            assert!(
                (0..work.all_rows()).flat_map(|row| predict(row..row + 1)).eq(predict(0..work.all_rows())),
                "{text}"
            );
        }
    }

    #[test]
    fn a_step_uses_the_windows_that_it_is_given_only_if_it_has_them_all() {
        for (given, is_used) in [(0..6, true), (0..4, false), (5..6, false)] {
            let [mut alone, mut helped, mut twin] =
                jobs("red cube", Options { width: Some(200), steps: Some(1), ..Options::default() });
            twin.follow(0, vec![0.0; helped.run().samples().dims().iter().product()]);
            helped.gather(given.clone(), &wait(twin.predict_share(given)).unwrap());
            assert_eq!(wait(helped.finish()).unwrap() != wait(alone.finish()).unwrap(), is_used);
        }
    }
}
