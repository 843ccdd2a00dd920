pub fn now() -> ports::Timestamp {
    std::time::SystemTime::now().into()
}
