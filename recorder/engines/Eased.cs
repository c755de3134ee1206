// Eases each entity towards its newest position. It has no clock, so its delay is read from its poses.
//   mcs -r:System.Runtime.Serialization -r:System.Xml.Linq Eased.cs
//   snapscope tune session.ron --engine-command "mono Eased.exe"
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;
using System.Xml.Linq;

static class Eased
{
    // This JSON reader, which gives XML, is the one that both Mono and .NET come with.
    static XElement Parse(string line) => XElement.Load(
        JsonReaderWriterFactory.CreateJsonReader(Encoding.UTF8.GetBytes(line), XmlDictionaryReaderQuotas.Max));

    static string Id(XElement id) => (string)id.Attribute("type") == "number" ? id.Value
        : "\"" + id.Value.Replace("\\", "\\\\").Replace("\"", "\\\"") + "\"";

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var header = Parse(Console.ReadLine()).Element("header");
        var easeFrames = (double?)header.Element("settings").Element("ease_frames") ?? 6;
        Console.WriteLine(@"{""version"":1,""header"":{""engine"":""csharp-eased""}}");
        Console.WriteLine(@"{""Tunable"":{""at"":0,""key"":""ease_frames"",""value"":6,""min"":1,""max"":20,""integer"":true}}");

        var targets = new Dictionary<string, double[]>();
        var drawn = new Dictionary<string, double[]>();
        for (string line; (line = Console.ReadLine()) != null;)
        {
            var body = Parse(line).Elements().First();
            if (body.Name == "Snapshot")
                foreach (var state in body.Elements("entities").Elements().Where(s => s.Element("pos") != null))
                    targets[Id(state.Element("id"))] = state.Element("pos").Elements().Select(x => (double)x).ToArray();
            if (body.Name == "Despawn") targets.Remove(Id(body.Element("id")));
            if (body.Name == "Setting") easeFrames = (double)body.Element("value");
            if (body.Name != "Frame") continue;

            var share = 1 - Math.Exp(-(double)body.Element("dt") * 60 / easeFrames);
            drawn = targets.ToDictionary(target => target.Key, target => drawn.ContainsKey(target.Key)
                ? drawn[target.Key].Zip(target.Value, (from, to) => from + (to - from) * share).ToArray()
                : target.Value);
            var poses = drawn.Select(pose => "{\"id\":" + pose.Key + ",\"pos\":[" + string.Join(",", pose.Value) + "]}");
            Console.WriteLine("{\"Frame\":{\"at\":" + body.Element("at").Value + ",\"entities\":[" + string.Join(",", poses) + "]}}");
        }
    }
}
