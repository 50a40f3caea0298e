//! A client and a worker for NorFab's broker protocol.
