//! Stable sorting for the code that ships to browsers. Each use of the standard sort would add 2 kB to the download.

use std::cmp::Ordering;

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by(|&first, &second| compare(first, second));
    order
}

/// Each place gets the item that was at its entry in `order`.
fn arrange<Item>(items: &mut [Item], mut order: Vec<usize>) {
    for start in 0..items.len() {
        let mut place = start;
        while order[place] != start {
            let from = std::mem::replace(&mut order[place], place);
            items.swap(place, from);
            place = from;
        }
        order[place] = place;
    }
}

pub fn sort_by<Item>(items: &mut [Item], compare: impl Fn(&Item, &Item) -> Ordering) {
    let order = order(items.len(), &|first, second| compare(&items[first], &items[second]));
    arrange(items, order);
}

/// Each key is made once.
pub fn sort_by_key<Item, Key: Ord>(items: &mut [Item], key: impl Fn(&Item) -> Key) {
    let keys: Vec<_> = items.iter().map(key).collect();
    arrange(items, order(keys.len(), &|first, second| keys[first].cmp(&keys[second])));
}

#[cfg(test)]
mod tests {
    use crate::random::Random;

    #[test]
    fn it_agrees_with_the_standard_sort_even_on_ties() {
        for count in 0..60 {
            let mut random = Random::new(&[count]);
            let mut expected: Vec<_> = (0..count).map(|place| (random.bits() % 7, place)).collect();
            let (mut by_key, mut compared) = (expected.clone(), expected.clone());
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut by_key, |item| item.0);
            super::sort_by(&mut compared, |first, second| first.0.cmp(&second.0));
            assert_eq!([&by_key, &compared], [&expected; 2]);
        }
    }
}
