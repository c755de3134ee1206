use super::*;

const LINUX_START: &str = "PING host (192.0.2.1) 56(84) bytes of data.\n";

fn reply(seq: u32, rtt_ms: u32) -> String {
    format!("64 bytes from 192.0.2.1: icmp_seq={seq} ttl=57 time={rtt_ms} ms\n")
}

#[test]
fn the_summary_gives_the_interval_and_the_loss_at_either_end() {
    let summary = "\n--- host ping statistics ---\n5 packets transmitted, 2 received, +1 errors, 60% packet loss, time 800ms\nrtt min/avg/max/mdev = 30.0/35.0/40.0/5.0 ms\n";
    let error = "From 192.0.2.9 icmp_seq=3 Destination Host Unreachable\n";
    let capture = open([LINUX_START, &reply(2, 30), error, &reply(4, 40), summary].concat(), "");
    assert_eq!(times_ms(&capture), [(Some(200), 230), (Some(600), 640)]);
    assert_eq!(counts(&capture), (2, Some(3), 0));
    assert!(capture.header().round_trip);
}

#[test]
fn an_interval_that_the_log_does_not_give_is_assumed_aloud() {
    let log = reply(700, 30) + &reply(702, 30);
    assert_eq!(times_ms(&open(&log, "")), [(Some(0), 30), (Some(2000), 2030)]);
    assert_noted(&open(&log, ""), "assumed");
    assert_eq!(times_ms(&open(&log, "--ping-interval 0.1"))[1], (Some(200), 230));
}

#[test]
fn timestamps_are_arrivals_if_they_are_fine_and_give_the_interval_if_not() {
    let gap_ms = |first: &str, second: &str| {
        let times =
            times_ms(&open(format!("{first} {}{second} {}", reply(1, 30), reply(3, 40)), ""));
        (times[1].0.unwrap() - times[0].0.unwrap(), times[1].1 - times[0].1)
    };
    assert_eq!(gap_ms("[1700000000.100000]", "[1700000000.600000]"), (490, 500));
    assert_eq!(gap_ms("23:59:59.900000", "00:00:00.400000"), (490, 500));
    assert_eq!(
        gap_ms("Fri 1 Mar 10:00:00 UTC 2024:", "Fri 1 Mar 10:00:10 UTC 2024:"),
        (10_000, 10_010)
    );
}

#[test]
fn a_log_of_13_hours_with_dates_is_13_hours_long() {
    let log = format!("2024-03-05 08:00:00.5 {}2024-03-05 21:00:00.5 {}", reply(1, 9), reply(2, 9));
    let times = times_ms(&open(log, ""));
    assert_eq!(times[1].1 - times[0].1, 13 * 3_600_000);
}

#[test]
fn numbers_wrap_and_runs_count_together() {
    assert_eq!(counts(&open(reply(65_534, 9) + &reply(0, 9) + &reply(1, 9), "")), (3, Some(1), 0));
    let run = [LINUX_START, &reply(1, 9), &reply(3, 9)].concat();
    assert_eq!(counts(&open(run.repeat(2), "")), (4, Some(2), 0));
    assert_eq!(counts(&open(reply(1, 9).repeat(3), "")), (3, Some(0), 0));
}

#[test]
fn macos_counts_from_zero_and_a_late_reply_is_not_lost() {
    let start = "PING host (192.0.2.1): 56 data bytes\nRequest timeout for icmp_seq 0\nRequest timeout for icmp_seq 1\n";
    let capture = open([start, &reply(2, 9), &reply(1, 1500), &reply(2, 600)].concat(), "");
    assert_eq!(counts(&capture), (2, Some(1), 1));
}

#[test]
fn unix_in_other_languages() {
    for (reply, summary) in [
        (
            "64 Bytes von 192.0.2.1: icmp_seq=1 ttl=57 Zeit=12,0 ms",
            "3 Pakete übertragen, 1 empfangen, 66,6667% packet loss, time 2002ms",
        ),
        (
            "64 字节，来自 192.0.2.1: icmp_seq=1 ttl=57 时间=12.0 毫秒",
            "已发送 3 个包， 已接收 1 个包, 66% 包丢失, 耗时 2002 毫秒",
        ),
        (
            "64 bytes from 192.0.2.1: seq=1 ttl=57 time=12.000 ms",
            "3 packets transmitted, 1 packets received, 66% packet loss",
        ),
    ] {
        let capture = open(format!("{LINUX_START}{reply}\n{summary}\n"), "");
        assert_eq!(
            (times_ms(&capture), counts(&capture).1),
            (vec![(Some(0), 12)], Some(2)),
            "{reply}"
        );
    }
}

#[test]
fn windows_in_any_language_and_encoding() {
    use encoding_rs::{EUC_KR, GBK, IBM866, SHIFT_JIS, WINDOWS_1252};
    for (encoding, [heading, reply, failure, summary]) in [
        (
            WINDOWS_1252,
            [
                "Pinging 192.0.2.1 with 32 bytes of data:",
                "Reply from 192.0.2.1: bytes=32 time=14ms TTL=57",
                "Reply from 192.0.2.9: Destination host unreachable.",
                "Packets: Sent = 4, Received = 4, Lost = 0 (0% loss),",
            ],
        ),
        (
            WINDOWS_1252,
            [
                "Envoi d'une requête 'Ping' 2001:db8::1 avec 32 octets de données\u{a0}:",
                "Réponse de 2001:db8::1\u{a0}: temps=14 ms",
                "Délai d'attente de la demande dépassé.",
                "Paquets\u{a0}: envoyés = 4, reçus = 2, perdus = 2 (perte 50%),",
            ],
        ),
        (
            IBM866,
            [
                "Обмен пакетами с 192.0.2.1 по с 32 байтами данных:",
                "Ответ от 192.0.2.1: число байт=32 время=14мс TTL=57",
                "Превышен интервал ожидания для запроса.",
                "Пакетов: отправлено = 4, получено = 2, потеряно = 2",
            ],
        ),
        (
            SHIFT_JIS,
            [
                "192.0.2.1 に ping を送信しています 32 バイトのデータ:",
                "192.0.2.1 からの応答: バイト数 =32 時間 =14ms TTL=57",
                "要求がタイムアウトしました。",
                "パケット数: 送信 = 4、受信 = 2、損失 = 2 (50% の損失)、",
            ],
        ),
        (
            GBK,
            [
                "正在 Ping 192.0.2.1 具有 32 字节的数据:",
                "来自 192.0.2.1 的回复: 字节=32 时间=14ms TTL=57",
                "请求超时。",
                "数据包: 已发送 = 4，已接收 = 2，丢失 = 2 (50% 丢失)，",
            ],
        ),
        (
            EUC_KR,
            [
                "Ping 192.0.2.1 32바이트 데이터 사용:",
                "192.0.2.1의 응답: 바이트=32 시간=14ms TTL=57",
                "요청 시간이 만료되었습니다.",
                "패킷: 보냄 = 4, 받음 = 2, 손실 = 2 (50% 손실),",
            ],
        ),
    ] {
        let ending = format!(
            "\nPing 192.0.2.1:\n    {summary}\n    Min = 14ms, Max = 14ms, Avg = 14ms\nDone."
        );
        for ending in ["", &ending] {
            let log =
                ["C:\\>ping -t host", heading, failure, reply, failure, reply, ending].join("\r\n");
            for file in [
                encoding.encode(&log).0.into(),
                utf16(&format!("\u{feff}{log}"), u16::to_le_bytes),
                log.clone().into(),
            ] {
                let capture = open(file, "");
                assert_eq!(times_ms(&capture), [(Some(1000), 1014), (Some(3000), 3014)], "{log}");
                assert_eq!(counts(&capture), (2, Some(2), 0), "{log}");
            }
        }
    }
}

#[test]
fn a_reply_that_was_cut_off_is_not_loss_and_a_log_with_none_says_so() {
    let capture = open(reply(1, 9) + "64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=1", "");
    assert_eq!((counts(&capture), capture.warnings()[0].line), ((1, Some(0), 0), Some(2)));
    assert!(
        refusal("Request timed out.\nRequest timed out.\n", "").contains("no packet in it arrived")
    );
}
