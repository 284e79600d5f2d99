#![no_main]

use cliplog_store::Event;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(event) = Event::decode(bytes) {
        assert_eq!(Event::decode(&event.encode().unwrap()).unwrap(), event);
    }
});
