//! A cache of one value.

/// The last value, and the key that it was worked out for.
pub struct Memo<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Memo<Key, Value> {
    /// The value for `key`, which `make` works out if the key is new.
    pub fn get(&mut self, key: Key, make: impl FnOnce() -> Value) -> &mut Value {
        self.update(key, |stale| {
            // It may be large, so it goes before the new one comes.
            drop(stale);
            make()
        })
    }

    /// As [`get`](Self::get), but `make` is handed the key and the value from before, to build on.
    pub fn update(
        &mut self,
        key: Key,
        make: impl FnOnce(Option<(Key, Value)>) -> Value,
    ) -> &mut Value {
        let value = match self.0.take() {
            Some((known, value)) if known == key => value,
            stale => make(stale),
        };
        &mut self.0.insert((key, value)).1
    }
}
