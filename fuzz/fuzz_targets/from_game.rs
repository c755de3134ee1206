//! What a viewer makes of a game's stream. A zero byte stands for a reconnect.

#![no_main]

#[allow(dead_code)]
#[path = "../../app/src/live"]
mod live {
    mod line;
    mod link;
    mod standing;
    mod stitch;

    use std::{
        io::Write,
        net::{TcpListener, TcpStream},
        sync::LazyLock,
        time::{Duration, Instant},
    };

    use snapscope_core::text::{Reader, Syntax};

    use self::{
        line::Line,
        link::{Link, Transport},
        stitch::Stitcher,
    };

    /// The game's end and the viewer's. One pair serves all inputs, or the ports would run out.
    static SOCKETS: LazyLock<(TcpStream, TcpStream)> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let game = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (viewer, _) = listener.accept().unwrap();
        game.set_nodelay(true).unwrap();
        viewer.set_nonblocking(true).unwrap();
        (game, viewer)
    });

    fn connect(stream: &[u8]) -> Link {
        let (game, viewer) = &*SOCKETS;
        // The last line ends any header, so that reading one never waits.
        { game }.write_all(&[stream, b"\nevents: [\n"].concat()).unwrap();
        let transport = Transport::Tcp(viewer.try_clone().unwrap());
        let mut link = Link::new(transport, viewer.peer_addr().unwrap());
        while viewer.peek(&mut [0]).is_ok() {
            link.receive().unwrap();
        }
        link
    }

    pub fn view(bytes: &[u8]) {
        let syntax = [None, Some(Syntax::Ron), Some(Syntax::Json)][bytes.len() % 3];
        let (mut stitcher, mut wall_s) = (Stitcher::new(syntax), 0.0);
        for stream in bytes.split(|&byte| byte == 0).take(8) {
            let (mut link, deadline) = (connect(stream), Instant::now() + Duration::from_secs(5));
            let head = link.greeting_line(deadline).and_then(|line| link.read_head(line, deadline));
            let Ok(head) = head else { continue };
            stitcher.connected(head);
            while let Some(line) = link.next_line() {
                wall_s += 0.5;
                stitcher.line(Line::new(line), wall_s);
            }
            stitcher.disconnected();
        }
        let text = stitcher.take_text();
        assert!(text.is_empty() || text.ends_with('\n'));
        let _ = Reader::read(text.as_bytes());
        Reader::read(stitcher.opening().as_bytes()).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| live::view(bytes));
