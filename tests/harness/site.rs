//! A web server on loopback.

use std::io::Write;
use std::net::TcpListener;

use super::server::{Request, read_request};

/// Gives its address. `answer` gets the path, in lower case, and gives the whole response.
pub fn site(answer: impl Fn(&str, &Request) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let Ok(request) = read_request(&stream).map(|(head, body)| Request::of(head, &body)) else { continue };
            let _ = stream.write_all(&answer(request.head.split(' ').nth(1).unwrap_or_default(), &request));
        }
    });
    address
}

pub fn page(status: u16, header: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{header}\r\n\r\n").as_bytes(), body.as_ref()].concat()
}
