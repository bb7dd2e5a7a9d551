//! Work shared among the machine's cores.

use std::cell::Cell;
use std::sync::Mutex;

thread_local! {
    /// Whether this thread is one of several that share some work.
    static IS_SHARING: Cell<bool> = const { Cell::new(false) };
}

/// Set `CONJOIN_THREADS` to use fewer than all.
pub fn count() -> usize {
    let chosen = std::env::var("CONJOIN_THREADS").ok().and_then(|text| text.parse().ok());
    chosen.or(std::thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// The cores that this thread may give work to: its own alone, if the others are at work beside it.
pub fn spare() -> usize {
    if IS_SHARING.get() { 1 } else { count() }
}

/// The results of `work`, in the order of the items. Each core takes the next item when it is free.
pub fn map<Item, Outcome: Send>(
    items: impl IntoIterator<Item = Item, IntoIter: Send + ExactSizeIterator>,
    work: impl Fn(Item) -> Outcome + Sync,
) -> Vec<Outcome> {
    map_with(count(), items, || (), |(), item| work(item))
}

/// `map` on at most `threads` threads, each of which makes its own tools: those that cannot pass between threads.
pub fn map_with<Tools, Item, Outcome: Send>(
    threads: usize,
    items: impl IntoIterator<Item = Item, IntoIter: Send + ExactSizeIterator>,
    tools: impl Fn() -> Tools + Sync,
    work: impl Fn(&Tools, Item) -> Outcome + Sync,
) -> Vec<Outcome> {
    let items = items.into_iter();
    let threads = threads.min(items.len());
    let queue = Mutex::new(items.enumerate());
    let worker = || {
        let (tools, next) = (tools(), || queue.lock().expect("taking an item does not panic").next());
        let was_sharing = IS_SHARING.replace(IS_SHARING.get() || threads > 1);
        let outcomes = std::iter::from_fn(next).map(|(place, item)| (place, work(&tools, item))).collect::<Vec<_>>();
        IS_SHARING.set(was_sharing);
        outcomes
    };
    let mut outcomes = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(worker)).collect();
        let mut outcomes = worker();
        for other in others {
            outcomes.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outcomes
    });
    outcomes.sort_by_key(|(place, _)| *place);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    #[test]
    fn items_are_worked_on_together_and_come_back_in_order() {
        let barrier = Barrier::new(3);
        let work = |(): &(), item: usize| {
            barrier.wait();
            10 * item
        };
        assert_eq!(super::map_with(3, 0..6, || (), work), [0, 10, 20, 30, 40, 50]);
    }

    #[test]
    fn shared_work_is_not_shared_again() {
        assert_eq!(super::map_with(2, 0..2, || (), |(), _| super::spare()), [1, 1]);
        assert_eq!(super::map_with(2, 0..1, || (), |(), _| super::spare()), [super::count()]);
    }
}
