// Plays the scripts of declared.rs with the C# recorder.

using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Text;
using Snapscope;

static class Declared
{
    static void Main(string[] args)
    {
        if (args[0] == "dial") Dial();
        else Record(args[0] == "clip" ? 5000 : 0);
    }

    static void Record(int laterSnapshots)
    {
        var r = new Recorder(new Header { ChangesOnly = true, StampsMadeUp = true, RunId = 42 }, 64 << 10);
        r.Spawn(0, 7, kind: "car");
        r.Spawn(0, 8);
        r.Hold(0, 7);
        r.BeginSnapshot(1, sent: 0.5, discarded: true);
        r.BeginSnapshot(2, sent: 1.75);
        r.State(7, parent: 8, local: true);
        r.OutOfView(3, 7);
        r.OutOfView(3, 8);
        r.Despawn(4, 8);
        for (int i = 0; i < laterSnapshots; i++) r.BeginSnapshot(5);
        r.End();
        Console.Write(Encoding.UTF8.GetString(r.Clip()));
    }

    static void Dial()
    {
        var viewer = new TcpListener(IPAddress.Loopback, 0);
        viewer.Start();
        var first = new Recorder();
        foreach (var r in new[] { first, first, new Recorder(), new Recorder(new Header { RunId = 42 }) })
        {
            r.Connect(port: ((IPEndPoint)viewer.LocalEndpoint).Port);
            var stream = new StreamReader(viewer.AcceptTcpClient().GetStream());
            r.Dispose();
            Console.WriteLine(stream.ReadToEnd());
        }
    }
}
